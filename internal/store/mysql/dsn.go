package mysql

import (
	"errors"
	"net/url"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// parseDSN reads the driver's own form, the same without "tcp(...)", or a mysql:// URL.
// Its errors do not repeat the text, which may hold a password.
func parseDSN(dsn string) (*mysql.Config, error) {
	var login *url.Userinfo
	if strings.HasPrefix(dsn, "mysql://") {
		u, err := url.Parse(dsn)
		if err != nil {
			return nil, errBadDSN
		}
		login, dsn = u.User, "@"+u.Host+"/"+strings.TrimPrefix(u.RequestURI(), "/")
	}
	if slash := strings.LastIndex(dsn, "/"); slash > 0 && dsn[slash-1] != ')' {
		at := strings.LastIndex(dsn[:slash], "@") + 1
		if address := dsn[at:slash]; address != "" && address != "tcp" && address != "unix" {
			dsn = dsn[:at] + "tcp(" + address + ")" + dsn[slash:]
		}
	}
	cfg, err := mysql.ParseDSN(dsn)
	if err != nil {
		return nil, errBadDSN
	}
	if cfg.DBName == "" {
		return nil, errors.New("the address names no database; end it with /DATABASE")
	}
	if login != nil {
		cfg.User = login.Username()
		cfg.Passwd, _ = login.Password()
	}
	// The driver's log would only repeat the errors that it returns.
	cfg.Logger = &mysql.NopLogger{}
	return cfg, nil
}

var errBadDSN = errors.New("not an address such as user:password@tcp(host:3306)/database or mysql://user:password@host:3306/database")
