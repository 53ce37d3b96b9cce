package e2e

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"steprank/internal/testbed"
)

// smsSender records messages and reports on every other one, through whichever server is next.
type smsSender struct {
	mu sync.Mutex
	// recorded and reported hold what was acknowledged.
	recorded, reported map[string]bool
	failures           int
}

func (s *smsSender) send(ctx context.Context, worker int, servers []*testbed.Server) {
	for round := 0; ctx.Err() == nil; round++ {
		var messages, reports []testbed.Vars
		for i := range 10 {
			id := fmt.Sprint(worker, "-", round, "-", i)
			messages = append(messages, testbed.Vars{"messageId": id, "phone": "5550100", "loginName": fmt.Sprint("user", worker),
				"createTime": []string{"2026-11-30 23:59:59", "2026-12-01 00:00:00", "2026-12-24 18:00:00"}[i%3]})
			if i%2 == 0 {
				reports = append(reports, testbed.Vars{"messageId": id, "phone": "5550100", "sentStatus": "DELIVRD"})
			}
		}
		var race sync.WaitGroup
		race.Go(func() { s.call(ctx, servers[round%len(servers)], recordSms, messages, s.recorded) })
		race.Go(func() { s.call(ctx, servers[(round+1)%len(servers)], reportSms, reports, s.reported) })
		race.Wait()
	}
}

// call retries, as a sender would, until it is acknowledged or the test stops it.
func (s *smsSender) call(ctx context.Context, server *testbed.Server, mutation string, items []testbed.Vars, acknowledged map[string]bool) {
	for ctx.Err() == nil {
		var out smsResults
		err := server.Do(context.WithoutCancel(ctx), mutation, testbed.Vars{"items": items}, &out)
		s.mu.Lock()
		for i, result := range out.Results {
			acknowledged[items[i]["messageId"].(string)] = result.Outcome != ""
		}
		if err != nil {
			s.failures++
		}
		s.mu.Unlock()
		if err == nil {
			return
		}
		select {
		case <-ctx.Done():
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// await returns once there have been so many more acknowledged messages and failed calls.
func (s *smsSender) await(t *testing.T, messages, failures int) {
	t.Helper()
	s.mu.Lock()
	messages, failures = messages+len(s.recorded), failures+s.failures
	s.mu.Unlock()
	testbed.Eventually(t, func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		if len(s.recorded) < messages || s.failures < failures {
			return fmt.Errorf("%d of %d messages, %d of %d failed calls", len(s.recorded), messages, s.failures, failures)
		}
		return nil
	})
}

func TestSMS_KillAmidRecordsAndReportsLosesNothing(t *testing.T) {
	testbed.OnBothEngines(t, func(t *testing.T, storage testbed.Storage) {
		servers := []*testbed.Server{testbed.Serve(t, storage)}
		if storage.Flag("--mongo") != "" {
			servers = append(servers, testbed.Serve(t, storage))
		}
		sender := &smsSender{recorded: map[string]bool{}, reported: map[string]bool{}}
		ctx, stop := context.WithCancel(t.Context())
		var workers sync.WaitGroup
		defer workers.Wait()
		defer stop()
		for worker := range 4 {
			workers.Go(func() { sender.send(ctx, worker, servers) })
		}
		for _, victim := range []*testbed.Server{servers[0], servers[len(servers)-1]} {
			sender.await(t, 400, 0)
			victim.Kill()
			sender.await(t, 0, 1)
			victim.Start()
		}
		sender.await(t, 400, 0)
		stop()
		workers.Wait()

		sender.check(t, servers[0].Client)
		for _, server := range servers {
			server.Stop()
		}
		if result := testbed.Run(t, storage.Args("verify")...); result.ExitCode != 0 {
			t.Errorf("verify: %+v", result)
		}
	})
}

func (s *smsSender) check(t *testing.T, c testbed.Client) {
	t.Helper()
	logs, byWorker := map[string]string{}, map[byte]int{}
	for _, log := range []string{"PENDING", "FULL"} {
		smsEach(t, c, log, func(id, _, _ string) {
			logs[id] += log
			byWorker[id[0]]++
		})
	}
	for id, stored := range s.recorded {
		if log := logs[id]; !stored || log != "FULL" && (log != "PENDING" || s.reported[id]) {
			t.Errorf("message %s (stored: %t, reported: %t) is in %q", id, stored, s.reported[id], log)
		}
	}
	for worker, want := range byWorker {
		login := "user" + string(worker)
		smsEqual(t, "the total of "+login, smsLogs(t, c, testbed.Vars{"filter": testbed.Vars{"loginName": login}}).Total, want)
	}
	// This total comes from the index of the messages themselves, and not from the counts.
	smsEqual(t, "the total by phone", smsLogs(t, c, testbed.Vars{"filter": testbed.Vars{"phone": "5550100"}}).Total, len(logs))
}
