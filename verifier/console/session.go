package console

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

const (
	cookieName = "mandated_session"
	signInPath = Root + "/sign-in"
)

func signInPage(v *visit) error { return v.render("sign-in", nil, false) }

func signIn(v *visit) error {
	_, err := v.host.Identify(v.echo, func(ctx context.Context) (caller verifier.Caller, err error) {
		if v.session, err = v.service.SignIn(ctx, strings.TrimSpace(v.form.Get("key"))); err != nil {
			return caller, err
		}
		return v.service.Session(ctx, v.session)
	})
	if err != nil {
		return v.showAgain(signInPage, err)
	}
	v.setCookie(v.session, int(verifier.SessionTTL.Seconds()))
	return v.redirect(withinConsole(v.form.Get("next")))
}

// withinConsole keeps a link to the sign-in page from leading anywhere else.
func withinConsole(address string) string {
	target, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(path.Clean(target.Path), Root+"/") {
		return Root
	}
	return (&url.URL{Path: path.Clean(target.Path), RawQuery: target.RawQuery}).String()
}

func signOut(v *visit) error {
	if err := v.service.SignOut(v.ctx, v.session); err != nil {
		return err
	}
	v.setCookie("", -1)
	return v.redirect(signInPath)
}

// setCookie learns of TLS also from the browser's Origin, since a proxy may not report it.
func (v *visit) setCookie(session string, seconds int) {
	secure := v.host.OverTLS(v.echo) || strings.HasPrefix(v.echo.Request().Header.Get(echo.HeaderOrigin), "https:")
	v.echo.SetCookie(&http.Cookie{
		Name: cookieName, Value: session, Path: Root, MaxAge: seconds,
		HttpOnly: true, Secure: secure, SameSite: http.SameSiteLaxMode,
	})
}

// signedIn admits a live session, and of its posts only those that carry its token.
func signedIn(next handler) handler {
	return func(v *visit) error {
		cookie, err := v.echo.Cookie(cookieName)
		if err != nil {
			return v.askToSignIn()
		}
		v.session = cookie.Value
		v.caller, err = v.host.Identify(v.echo, func(ctx context.Context) (verifier.Caller, error) { return v.service.Session(ctx, v.session) })
		switch {
		case hasStatus(err, http.StatusUnauthorized):
			return v.askToSignIn()
		case err != nil:
			return err
		case v.posted() && !hmac.Equal([]byte(v.form.Get("token")), []byte(v.token())):
			return forbidden("this form belongs to another session: go back, reload it and try again")
		}
		if err := v.host.AwaitList(v.echo); err != nil {
			return err
		}
		return next(v)
	}
}

func (v *visit) askToSignIn() error {
	if v.posted() {
		return v.redirect(signInPath)
	}
	return v.redirect(signInPath + "?next=" + url.QueryEscape(v.echo.Request().URL.RequestURI()))
}

// token proves that a form was served to this session. It does not reveal the cookie.
func (v *visit) token() string {
	mac := hmac.New(sha256.New, []byte(v.session))
	mac.Write([]byte("form"))
	return hex.EncodeToString(mac.Sum(nil))
}

func adminOnly(next handler) handler {
	return func(v *visit) error {
		if v.caller.Role != api.Admin {
			return forbidden("only an admin may do this, and you signed in with an auditor's key")
		}
		return next(v)
	}
}
