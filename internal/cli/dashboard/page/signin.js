// The sign-in page. It passes on the view to return to, which is after # and so unknown to the server.

const $ = (selector) => document.querySelector(selector);

function passView() {
  const view = location.hash.slice(1);
  if (!view) return;
  if ($('#oidc')) $('#oidc').search = new URLSearchParams({ view });
  if ($('[name=view]')) $('[name=view]').value = view;
  $('#elsewhere a').hash = view;
}

// Over plain HTTP a token would travel unencrypted, and under another name the issuer's answer would find no cookie.
const here = new URL($('main').dataset.origin).origin === location.origin;
$('#ways').hidden = !here;
$('#elsewhere').hidden = here;
addEventListener('hashchange', passView);
passView();
