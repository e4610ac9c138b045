package login

import (
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

const (
	// cookiePrefix makes browsers refuse a cookie of this name from another host, or over plain HTTP.
	cookiePrefix = "__Host-docket-"
	// A browser keeps 4,096 bytes of a cookie, and an ID token with many groups is longer.
	// More parts than these would exceed what proxies take in a request.
	partBytes, maxParts = 3800, 4
)

var errTooLarge = errors.New("it does not fit in the browser's cookies")

// sealer keeps values in the browser, as encrypted JWTs that expire.
type sealer struct {
	key func() []byte
	// setting and a cookie's name go into its key, so a value opens only where it was sealed.
	setting string
	now     func() time.Time
}

func (s sealer) keyFor(name string) ([]byte, error) {
	return hkdf.Key(sha256.New, s.key(), nil, s.setting+name, 32)
}

func partName(name string, i int) string { return fmt.Sprint(cookiePrefix, name, "-", i) }

// cookie is Lax, not Strict, so that it comes along from the issuer and from a link in a chat.
func cookie(name, value string, maxAge int) *http.Cookie {
	return &http.Cookie{Name: name, Value: value, MaxAge: maxAge, Path: "/", Secure: true, HttpOnly: true, SameSite: http.SameSiteLaxMode}
}

func seal[T any](s sealer, w http.ResponseWriter, r *http.Request, name string, value T, until time.Time) error {
	key, err := s.keyFor(name)
	if err != nil {
		return err
	}
	// Many proxies take only 4 KB of a response's headers.
	compressed := &jose.EncrypterOptions{Compression: jose.DEFLATE}
	encrypter, err := jose.NewEncrypter(jose.A256GCM, jose.Recipient{Algorithm: jose.DIRECT, Key: key}, compressed)
	if err != nil {
		return err
	}
	text, err := jwt.Encrypted(encrypter).Claims(value).Claims(jwt.Claims{Expiry: jwt.NewNumericDate(until)}).Serialize()
	if err != nil {
		return err
	}
	if len(text) > partBytes*maxParts {
		return errTooLarge
	}
	parts := 0
	for ; text != ""; parts++ {
		n := min(len(text), partBytes)
		http.SetCookie(w, cookie(partName(name, parts), text[:n], max(1, int(until.Sub(s.now()).Seconds()))))
		text = text[n:]
	}
	dropParts(w, r, name, parts)
	return nil
}

// unseal finds nothing in a cookie that is missing, changed, expired or of another key.
func unseal[T any](s sealer, r *http.Request, name string) (value T, found bool) {
	var text strings.Builder
	for i := range maxParts {
		part, err := r.Cookie(partName(name, i))
		if err != nil {
			break
		}
		text.WriteString(part.Value)
	}
	key, keyErr := s.keyFor(name)
	token, err := jwt.ParseEncrypted(text.String(), []jose.KeyAlgorithm{jose.DIRECT}, []jose.ContentEncryption{jose.A256GCM})
	var claims jwt.Claims
	var opened T
	if keyErr != nil || err != nil || token.Claims(key, &opened, &claims) != nil || !s.now().Before(claims.Expiry.Time()) {
		return value, false
	}
	return opened, true
}

// dropParts removes the parts of a value that the browser has, from one on.
func dropParts(w http.ResponseWriter, r *http.Request, name string, from int) {
	for i := from; i < maxParts; i++ {
		if _, err := r.Cookie(partName(name, i)); err == nil {
			http.SetCookie(w, cookie(partName(name, i), "", -1))
		}
	}
}
