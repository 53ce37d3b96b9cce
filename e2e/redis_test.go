package e2e

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"steprank/internal/testbed"
	"steprank/internal/testbed/traffic"
)

func TestRedis_WithAPassword(t *testing.T) {
	t.Parallel()
	node := startRedis(t, "requirepass p@ss/word")
	wantBoardsThrough(t, "redis://:p%40ss%2Fword@"+node.address+"/3", nil)
}

func TestRedis_OverTLS(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux, where SSL_CERT_FILE names the trusted certificates")
	}
	certificate, key := writeCertificate(t)
	address := testbed.FreeAddress(t)
	startRedis(t, "port 0", "tls-port "+testbed.Port(address), "tls-cert-file "+certificate, "tls-key-file "+key, "tls-auth-clients no")

	wantRefusedAtStart(t, testbed.OnStores(t).With("--redis", "rediss://"+address), "--redis", "certificate")
	wantBoardsThrough(t, "rediss://"+address, []string{"SSL_CERT_FILE=" + certificate})
}

func TestRedis_InACluster(t *testing.T) {
	t.Parallel()
	var nodes []redisNode
	create := []string{"--cluster-yes", "--cluster", "create"}
	for range 3 {
		node := startRedis(t, "cluster-enabled yes", "cluster-port "+testbed.Port(testbed.FreeAddress(t)))
		nodes, create = append(nodes, node), append(create, node.address)
	}
	if code := testbed.Spawn(t, nil, testbed.Program(t, "redis-cli"), create...).Wait(); code != 0 {
		t.Fatal("redis-cli could not form the cluster")
	}
	for _, node := range nodes {
		node.awaitLog(t, "Cluster state changed: ok")
	}
	wantBoardsThrough(t, fmt.Sprintf("redis://%s?addr=%s&addr=%s", nodes[0].address, nodes[1].address, nodes[2].address), nil)
}

func TestRedis_BehindSentinelThroughAFailover(t *testing.T) {
	t.Parallel()
	primary := startRedis(t, "repl-diskless-sync-delay 0")
	port := testbed.Port(primary.address)
	startRedis(t, "replicaof 127.0.0.1 "+port).awaitLog(t, "Finished with success")
	sentinel := startRedisProgram(t, "redis-sentinel", "sentinel monitor boards 127.0.0.1 "+port+" 1",
		"sentinel down-after-milliseconds boards 1000", "sentinel failover-timeout boards 5000")
	sentinel.awaitLog(t, "+slave")
	servers := wantBoardsThrough(t, "redis://"+sentinel.address+"?master_name=boards", nil)

	primary.Kill()
	sentinel.awaitLog(t, "+switch-master")

	traffic.WatchBoards(t, servers[0].Client, servers[1].Client).Await(t, 2, 0, 1)
	awaitSource(t, servers, "Redis")
}

// Servers do without a Redis that fails, so the proof is a second server that names Redis as the source of its boards.
func wantBoardsThrough(t *testing.T, url string, env []string) []*testbed.Server {
	t.Helper()
	zone, day := traffic.Noon()
	storage := testbed.OnStores(t).With("--redis", url)
	servers := []*testbed.Server{testbed.Launch(t, env, storage, "--timezone", zone), testbed.Launch(t, env, storage, "--timezone", zone)}
	for _, server := range servers {
		server.AwaitListening()
	}
	servers[0].Must(t, `mutation { uploadSteps(userId: "a", stepCount: 7) { id } }`, nil, nil)

	follower := servers[1-awaitSource(t, servers, "Redis")]
	traffic.AwaitRanking(t, follower.Client, day, map[string]int{"a": 7})
	return servers
}

type redisNode struct {
	*testbed.Process
	address string
}

func startRedis(t *testing.T, settings ...string) redisNode {
	t.Helper()
	node := startRedisProgram(t, "redis-server", settings...)
	node.awaitLog(t, "Ready to accept connections")
	return node
}

func startRedisProgram(t *testing.T, program string, settings ...string) redisNode {
	t.Helper()
	dir, address := t.TempDir(), testbed.FreeAddress(t)
	path := filepath.Join(dir, "redis.conf")
	config := append([]string{"bind 127.0.0.1", "port " + testbed.Port(address), "dir " + dir}, settings...)
	testbed.Must(t, os.WriteFile(path, []byte(strings.Join(config, "\n")), 0o600))
	return redisNode{testbed.Spawn(t, nil, testbed.Program(t, program), path), address}
}

func (n redisNode) awaitLog(t *testing.T, phrase string) {
	t.Helper()
	testbed.Eventually(t, func() error {
		if !strings.Contains(n.Stdout(), phrase) {
			return errors.New("Redis has not logged " + phrase)
		}
		return nil
	})
}

// writeCertificate borrows the standard library's self-signed certificate for 127.0.0.1.
func writeCertificate(t *testing.T) (certificatePath, keyPath string) {
	t.Helper()
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	testbed.Must(t, err)
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "pem")
		testbed.Must(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	return write("CERTIFICATE", lender.Certificate().Raw), write("PRIVATE KEY", key)
}
