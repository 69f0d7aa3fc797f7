package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"
)

const (
	cookieName  = "sotto_session"
	sessionLife = 12 * time.Hour
)

// sessionID is what the database knows a cookie by. It is of no use as a cookie,
// and under another password the cookie leads to no session.
func (d *dashboard) sessionID(token string) string {
	mac := hmac.New(sha256.New, []byte(d.Password))
	mac.Write([]byte(token))
	return hex.EncodeToString(mac.Sum(nil))
}

// setCookie gives no path, so the browser takes the folder that it sees the dashboard in.
func (d *dashboard) setCookie(w http.ResponseWriter, r *http.Request, token string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: token, MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: d.https ||
			r.TLS != nil,
	})
}

// private sends anyone who has no session to the login form.
func (d *dashboard) private(h handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if cookie, absent := r.Cookie(cookieName); absent == nil {
			if ok, err := d.Store.HasSession(r.Context(), d.sessionID(cookie.Value)); err != nil {
				return err
			} else if ok {
				return h(w, r)
			}
		}
		if r.Method == http.MethodPost || r.URL.Path == "/" {
			return redirect(w, "login")
		}
		return redirect(w, "login?next="+url.QueryEscape(r.URL.RequestURI()[1:]))
	}
}

// destination makes an address of one of the dashboard's own pages, whatever it is given.
func destination(next string) string {
	u, err := url.Parse(next)
	if err != nil || !slices.Contains([]string{"reviews", "report", "stats", "learned"}, u.Path) {
		return "./"
	}
	return (&url.URL{Path: u.Path, RawQuery: u.Query().Encode()}).String()
}

func (d *dashboard) loginPage(w http.ResponseWriter, r *http.Request) error {
	return d.loginForm(w, r, http.StatusOK, "")
}

func (d *dashboard) loginForm(w http.ResponseWriter, r *http.Request, code int, problem string) error {
	return d.show(w, r, code,
		page{Name: "login", Title: "Log in", Data: struct{ Next, Problem string }{destination(r.Form.Get("next")), problem}})
}

func (d *dashboard) login(w http.ResponseWriter, r *http.Request) error {
	if d.https && insecure(r.Header.Get("Origin")) {
		return d.loginForm(w, r, http.StatusBadRequest,
			"This server's public address is HTTPS, so a login would not last here. Use that address.")
	}
	if wait := d.guesses.take(r.RemoteAddr, time.Now()); wait > 0 {
		whole := int(wait.Seconds()) + 1
		w.Header().Set("Retry-After", strconv.Itoa(whole))
		return d.loginForm(w, r, http.StatusTooManyRequests, "Too many wrong passwords. Try again in "+
			count(whole, "second")+".")
	}
	given, right := sha256.Sum256([]byte(r.PostForm.Get("password"))), sha256.Sum256([]byte(d.Password))
	if !hmac.Equal(given[:], right[:]) {
		d.Log.Warn("wrong password for the dashboard", "from", r.RemoteAddr)
		return d.loginForm(w, r, http.StatusUnauthorized, "That is not the password.")
	}
	d.guesses.refund(r.RemoteAddr)
	token := rand.Text()
	if err := d.Store.AddSession(r.Context(), d.sessionID(token), sessionLife); err != nil {
		return err
	}
	d.Log.Info("login to the dashboard", "from", r.RemoteAddr)
	d.setCookie(w, r, token, int(sessionLife.Seconds()))
	return redirect(w, destination(r.Form.Get("next")))
}

// insecure reports whether a browser at an origin would refuse a Secure cookie.
func insecure(origin string) bool {
	u, err := url.Parse(origin)
	return err == nil && u.Scheme == "http" && u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback()
}

func (d *dashboard) logout(w http.ResponseWriter, r *http.Request) error {
	if cookie, absent := r.Cookie(cookieName); absent == nil {
		id := d.sessionID(cookie.Value)
		known, err := d.Store.HasSession(r.Context(), id) // A stranger must cause no write.
		if known {
			err = d.Store.EndSession(r.Context(), id)
		}
		if err != nil {
			return err
		}
	}
	d.setCookie(w, r, "", -1)
	return redirect(w, "login")
}
