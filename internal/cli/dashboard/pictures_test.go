package dashboard_test

import (
	"flag"
	"path/filepath"
)

var pictures = flag.String("pictures", "", "save pictures of the sign-in and the usage view in this folder")

func (b browser) picture(name string) {
	if *pictures != "" {
		b.holds(`document.getAnimations().length === 0`)
		b.screenshot(filepath.Join(*pictures, name+".png"))
	}
}
