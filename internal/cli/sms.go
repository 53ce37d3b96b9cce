package cli

import (
	"errors"
	"fmt"
	"time"

	"steprank/internal/schedule"
	"steprank/internal/smslog"
)

// smsFlags are the SMS log's settings.
type smsFlags struct {
	SMSStatus     []string `group:"SMS log" name:"sms-status" placeholder:"CODE=DELIVERY" help:"What one of your provider's own status codes means, such as 0=DELIVERED."`
	PhoneRegion   string   `group:"SMS log" placeholder:"COUNTRY" help:"Country whose national phone numbers match their international spelling, such as CN."`
	SMSKeepMonths int      `group:"SMS log" name:"sms-keep-months" placeholder:"N" help:"Drop the months more than this many before the present one. All are kept if left out."`
}

func (f smsFlags) options() (o smslog.Options, err error) {
	if o.Statuses, err = smslog.ParseStatuses(f.SMSStatus); err != nil {
		return o, fmt.Errorf("--sms-status: %w", err)
	}
	if o.Region, err = smslog.ParseRegion(f.PhoneRegion); err != nil {
		return o, fmt.Errorf("--phone-region: %w", err)
	}
	if o.KeepMonths = f.SMSKeepMonths; o.KeepMonths < 0 {
		return o, errors.New("--sms-keep-months must not be negative")
	}
	return o, nil
}

func smsJobs(log *smslog.Log) []schedule.Job {
	return []schedule.Job{
		{Name: "sms sweep", Every: time.Minute, Run: log.Sweep},
		{Name: "sms retention", Every: 10 * time.Minute, Run: log.DropOldMonths},
	}
}
