package e2e

import (
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"

	"steprank/internal/testbed"
)

const wrongPassword = "not-the-password"

func TestStart_AWrongSettingNamesItsStoreAndFlag(t *testing.T) {
	t.Parallel()
	storage := testbed.OnStores(t)
	nobody := testbed.FreeAddress(t)
	dsn := func(change func(*mysql.Config)) string {
		config, err := mysql.ParseDSN(storage.Flag("--mysql"))
		testbed.Must(t, err)
		change(config)
		return config.FormatDSN()
	}
	withPassword := func(flag string) string {
		return strings.Replace(storage.Flag(flag), "://", "://someone:"+wrongPassword+"@", 1)
	}

	for _, c := range []struct{ store, problem, flag, value, cause string }{
		{"MySQL", "address", "--mysql", dsn(func(c *mysql.Config) { c.Addr = nobody }), "connection refused"},
		{"MySQL", "password", "--mysql", dsn(func(c *mysql.Config) { c.Passwd = wrongPassword }), "Access denied"},
		{"MySQL", "database", "--mysql", dsn(func(c *mysql.Config) { c.DBName = "absent" }), "absent"},
		{"MySQL", "no database", "--mysql", dsn(func(c *mysql.Config) { c.DBName = "" }), "database"},
		{"MySQL", "malformed", "--mysql", "root:" + wrongPassword + "@tcp(" + nobody + "/steprank", ""},
		{"MySQL", "missing", "--mysql", "", ""},
		{"MongoDB", "address", "--mongo", "mongodb://" + nobody, "connection refused"},
		{"MongoDB", "password", "--mongo", withPassword("--mongo"), "Authentication failed"},
		{"MongoDB", "malformed", "--mongo", "someone:" + wrongPassword + "@" + nobody, ""},
		{"MongoDB", "missing", "--mongo", "", ""},
		{"Redis", "address", "--redis", "redis://" + nobody, "connection refused"},
		{"Redis", "password", "--redis", withPassword("--redis"), "WRONGPASS"},
		{"Redis", "database", "--redis", storage.Flag("--redis") + "/99", "DB index"},
		{"Redis", "malformed", "--redis", "redis://:" + wrongPassword + "@127.0.0.1:port", ""},
		{"Redis", "missing", "--redis", "", ""},
	} {
		t.Run(c.store+" "+c.problem, func(t *testing.T) {
			t.Parallel()
			said := wantRefusedAtStart(t, storage.With(c.flag, c.value), c.store, c.flag, c.cause)
			if strings.Contains(said, wrongPassword) {
				t.Error("the message shows the password")
			}
		})
	}
}

func TestStart_RefusesASchemaNewerThanTheBinary(t *testing.T) {
	t.Parallel()
	storage := testbed.OnStores(t)
	if result := testbed.Run(t, storage.Args("migrate")...); result.ExitCode != 0 {
		t.Fatalf("migrate exited with code %d", result.ExitCode)
	}
	inspect(t, storage).exec(`INSERT INTO steprank_migrations (version_id, is_applied) VALUES (9999, TRUE)`)

	wantRefusedAtStart(t, storage, "MySQL", "9999", "newer")
}

func TestStart_ServersThatShareDataCannotDisagreeOnTheTimeZone(t *testing.T) {
	t.Parallel()
	storage := testbed.OnStores(t)
	testbed.Serve(t, storage, "--timezone", "Asia/Shanghai")

	wantRefusedAtStart(t, append(storage, "--timezone", "Europe/Paris"), "--timezone", "Asia/Shanghai")
}

func TestStart_ServersMigrateAnEmptyDatabaseTogether(t *testing.T) {
	t.Parallel()
	_, clients := serveTogether(t, 5, testbed.OnStores(t))

	for i, c := range clients {
		var got struct{ UploadSteps struct{ TotalCount int } }
		c.Must(t, `mutation { uploadSteps(userId: "a", day: "2020-01-01", stepCount: 1) { totalCount } }`, nil, &got)
		if got.UploadSteps.TotalCount != i+1 {
			t.Errorf("server %d answers with a total of %d, want %d", i, got.UploadSteps.TotalCount, i+1)
		}
	}
}
