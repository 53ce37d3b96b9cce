package testbed

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

const binarySetting = "STEPRANK_BIN"

// Main builds the binary once for all of a package's tests, unless STEPRANK_BIN
// names one, and runs them. Call it from TestMain.
func Main(m *testing.M) {
	if os.Getenv(binarySetting) == "" {
		dir, err := os.MkdirTemp("", "steprank-bin")
		if err == nil {
			defer func() { _ = os.RemoveAll(dir) }()
			err = build(dir)
		}
		if err != nil {
			panic(err)
		}
	}
	m.Run()
}

func build(dir string) error {
	path := filepath.Join(dir, "steprank.exe") // Windows needs the suffix and no other system minds it.
	if out, err := exec.Command("go", "build", "-o", path, "steprank").CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return os.Setenv(binarySetting, path)
}

// Binary returns the path of the binary under test.
func Binary(t testing.TB) string {
	t.Helper()
	path := os.Getenv(binarySetting)
	if path == "" {
		t.Fatal("there is no binary to test: call testbed.Main from TestMain")
	}
	listSources(t)
	return path
}

// go test reuses a result until a folder that the test listed changes. It cannot see what the binary was built from.
func listSources(t testing.TB) {
	t.Helper()
	for _, dir := range []string{"graph", "internal", "migrations", "web"} {
		_ = filepath.WalkDir(filepath.Join(Root(), dir), func(string, fs.DirEntry, error) error { return nil })
	}
}

// Root returns the top folder of the repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// SharedData returns the path of a file of real step counts, which are kept
// beside the repository and not in it, or skips the test.
func SharedData(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", "data", name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("needs the Fitbit data set: %v", err)
	}
	return path
}

// Result is what a finished command left behind.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
}

// Run runs the binary to its end.
func Run(t testing.TB, args ...string) Result {
	t.Helper()
	p := Spawn(t, nil, Binary(t), args...)
	code := p.Wait()
	return Result{Stdout: p.Stdout(), Stderr: p.Stderr(), ExitCode: code}
}
