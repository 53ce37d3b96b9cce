package storetest

import (
	"fmt"
	"time"

	"steprank/internal/fault"
	"steprank/internal/smslog"
)

func smsReportTests() map[string]func(*smsFixture) {
	return map[string]func(*smsFixture){
		"Report_LateSentLeavesItDelivered":       smsLateSentLeavesItDelivered,
		"Report_BeforeItsMessageIsKept":          smsEarlyReportIsKept,
		"Report_ThreeTimesMakesOneMessage":       smsRepeatedReport,
		"Report_MovesOneOfAHundredRecipients":    smsReportMovesOneRecipient,
		"Report_InJanuaryFilesUnderDecember":     smsReportFilesUnderMonthSent,
		"Record_RetryAcrossMonthEndIsOne":        smsRetryAcrossMonthEnd,
		"Record_RefusedItemDoesNotStopTheRest":   smsRefusedItemStopsNoOther,
		"Phone_NationalMatchesOnlyWithItsRegion": smsRegionJoinsSpellings,
	}
}

func smsLateSentLeavesItDelivered(f *smsFixture) {
	f.record(smslog.Stored, smsMessage("1", "2027-01-02 11:00:00"))
	f.report(smslog.Stored, smsReport("1", "delivered"))
	f.wait(time.Minute)
	f.report(smslog.Unchanged, smsReport("1", "sent"))
	f.equal("traits", f.only("1").Traits, smslog.Traits{SentStatus: "delivered", Delivery: smslog.Delivered})
}

func smsEarlyReportIsKept(f *smsFixture) {
	f.report(smslog.AwaitingMessage, smsReport("1", "DELIVRD"), smsReport("1", "ENROUTE"))
	f.equal("messages so far", f.total(smslog.BothLogs), 0)
	f.record(smslog.Stored, smsMessage("1", "2027-01-02 11:00:00"))
	f.equal("delivery", f.only("1").Delivery, smslog.Delivered)
	f.equal("full and pending", []int{f.total(smslog.FullLog), f.total(smslog.PendingLog)}, []int{1, 0})

	f.wait(100 * time.Hour)
	f.ok(f.log.Sweep(f.Context()))
	f.equal("delivery once the report would have expired", f.only("1").Delivery, smslog.Delivered)
}

func smsRepeatedReport(f *smsFixture) {
	f.record(smslog.Stored, smsMessage("1", "2027-01-02 11:00:00"))
	f.report(smslog.Stored, smsReport("1", "DELIVRD"))
	f.wait(time.Minute)
	f.report(smslog.Unchanged, smsReport("1", "DELIVRD"), smsReport("1", "DELIVRD"))
	f.equal("messages", f.total(smslog.BothLogs), 1)
}

func smsReportMovesOneRecipient(f *smsFixture) {
	var messages []smslog.Message
	for i := range 100 {
		messages = append(messages, smslog.Message{MessageID: "bulk", Phone: fmt.Sprint(5550 + i)})
	}
	f.record(smslog.Stored, messages...)
	f.report(smslog.Stored, smslog.Report{MessageID: "bulk", Phone: "5592", SentStatus: "DELIVRD"})
	f.equal("full and pending", []int{f.total(smslog.FullLog), f.total(smslog.PendingLog)}, []int{1, 99})
	all, err := f.log.Messages(f.Context(), "bulk")
	f.ok(err)
	f.equal("recipients", len(all), 100)
	f.equal("the one that moved", []any{all[42].Phone, all[42].Delivery}, []any{"5592", smslog.Delivered})
}

func smsReportFilesUnderMonthSent(f *smsFixture) {
	f.record(smslog.Stored, smsMessage("1", "2026-12-31 23:00:00"))
	f.report(smslog.Stored, smsReport("1", "DELIVRD"))
	december := smslog.MonthOf(smsTime("2026-12-01 00:00:00"))
	f.ok(f.store.View(f.Context(), func(r smslog.Reader) error {
		full, err := r.Scan(f.Context(), smslog.Shelf{Month: december, Log: smslog.FullLog}, 0, 10)
		f.equal("December's full log", smsIDs(full), []string{"1"})
		return err
	}))
	months, err := f.store.Months(f.Context())
	f.ok(err)
	f.equal("months", months, []smslog.Month{december})
}

func smsRetryAcrossMonthEnd(f *smsFixture) {
	f.setNow(smsTime("2026-12-31 23:59:59"))
	m := smslog.Message{MessageID: "1", Phone: smsPhone, Content: "hello"}
	f.record(smslog.Stored, m)
	f.wait(2 * time.Second)
	f.record(smslog.Unchanged, m)
	f.report(smslog.Stored, smsReport("1", "DELIVRD"))
	f.record(smslog.Unchanged, m)
	m.Content = "goodbye"
	f.refuse(fault.Conflict, m)
	got := f.only("1")
	f.equal("message", []any{got.Content, got.CreateTime, got.Delivery}, []any{"hello", smsTime("2026-12-31 23:59:59"), smslog.Delivered})
}

func smsRefusedItemStopsNoOther(f *smsFixture) {
	good := smsMessage("1", "2027-01-01 00:00:00")
	failed := smsMessage("2", "2027-01-01 00:00:00")
	failed.Delivery = smslog.Failed
	results, err := f.log.Record([]smslog.Message{{MessageID: "x", Phone: "none"}, good, good, failed})
	f.ok(err)
	f.equal("code", fault.CodeOf(results[0].Err), fault.BadInput)
	f.equal("the rest", results[1:], []smslog.Result{{Outcome: smslog.Stored}, {Outcome: smslog.Unchanged}, {Outcome: smslog.Stored}})
	f.equal("full and pending", []int{f.total(smslog.FullLog), f.total(smslog.PendingLog)}, []int{1, 1})
}

func smsRegionJoinsSpellings(f *smsFixture) {
	f.record(smslog.Stored, smslog.Message{MessageID: "1", Phone: "07400 123456"})
	q := smsAllTime()
	q.Filter.Phone = "+44 7400 123456"
	f.equal("matches with no region", f.page(q).Total, int64(0))

	region, err := smslog.ParseRegion("gb")
	f.ok(err)
	f = f.with(smslog.Options{Region: region})
	f.record(smslog.Unchanged, smslog.Message{MessageID: "1", Phone: "447400123456"})
	f.report(smslog.Stored, smslog.Report{MessageID: "1", Phone: "+447400123456", SentStatus: "DELIVRD"})
	f.report(smslog.AwaitingMessage, smslog.Report{MessageID: "2", Phone: "07400123456", SentStatus: "DELIVRD"})
	f.record(smslog.Stored, smslog.Message{MessageID: "2", Phone: "0044 7400 123456"})
	q.Log = smslog.FullLog
	f.equal("matches in the region", smsIDs(f.page(q).Messages), []string{"1", "2"})
}
