package mongo

import (
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"steprank/internal/smslog"
)

// The SMS log's collections, beside the two of each month.
const (
	smsCounts    = "sms_counts"
	smsDirectory = "sms_directory"
	smsWriters   = "sms_writers"
)

func smsCollection(shelf smslog.Shelf) string {
	start := shelf.Month.Start()
	if shelf.Log == smslog.PendingLog {
		return start.Format("2006_sms_pending_01")
	}
	return start.Format("2006_sms_log_01")
}

func smsShelves(month smslog.Month) []smslog.Shelf {
	return []smslog.Shelf{{Month: month, Log: smslog.PendingLog}, {Month: month, Log: smslog.FullLog}}
}

func smsMonthOf(collection string) (smslog.Month, bool) {
	for _, layout := range []string{"2006_sms_pending_01", "2006_sms_log_01"} {
		if start, err := time.Parse(layout, collection); err == nil {
			return smslog.MonthOf(start), true
		}
	}
	return 0, false
}

func smsIndexField(index smslog.Index) string {
	if index == smslog.ByPhone {
		return "digits"
	}
	return "batchNum"
}

// smsIndexOrder ends in _id, so that a lookup is answered in order from the index alone.
func smsIndexOrder(index smslog.Index) bson.D {
	return bson.D{{Key: smsIndexField(index), Value: 1}, {Key: "_id", Value: 1}}
}

// smsMessage is a document of a monthly collection. Its fields are named as in the API.
type smsMessage struct {
	Pos        smslog.Pos `bson:"_id"`
	MessageID  string     `bson:"messageId"`
	Phone      string     `bson:"phone"`
	Digits     string     `bson:"digits,omitempty"`
	Content    string     `bson:"content,omitempty"`
	CreateTime time.Time  `bson:"createTime"`
	BatchNum   string     `bson:"batchNum,omitempty"`
	LoginName  string     `bson:"loginName,omitempty"`
	SmswayID   string     `bson:"smswayId,omitempty"`
	Type       string     `bson:"type,omitempty"`
	SmsType    string     `bson:"smsType,omitempty"`
	State      string     `bson:"state,omitempty"`
	SentStatus string     `bson:"sentStatus,omitempty"`
	Delivery   string     `bson:"delivery"`
	ReportTime time.Time  `bson:"reportTime,omitempty"`
	// Extra stays JSON text, because BSON would round its numbers.
	Extra      string    `bson:"extra,omitempty"`
	RecordedAt time.Time `bson:"recordedAt"`
}

func newSMSMessage(m *smslog.Message) *smsMessage {
	return &smsMessage{
		Pos: m.Key.Pos, MessageID: m.MessageID, Phone: m.Phone, Digits: m.Digits(), Content: m.Content, CreateTime: m.CreateTime,
		BatchNum: m.BatchNum, LoginName: m.LoginName, SmswayID: m.SmswayID, Type: m.Type, SmsType: m.SmsType, State: m.State,
		SentStatus: m.SentStatus, Delivery: m.Delivery.String(), ReportTime: m.ReportTime, Extra: m.Extra, RecordedAt: m.RecordedAt,
	}
}

func (d *smsMessage) message(shelf smslog.Shelf) (smslog.Message, error) {
	delivery, err := smslog.ParseDelivery(d.Delivery)
	if err != nil {
		return smslog.Message{}, fmt.Errorf("document %d of %s: delivery: %w", d.Pos, smsCollection(shelf), err)
	}
	return smslog.Message{
		Key: smslog.Key{Month: shelf.Month, Pos: d.Pos}, MessageID: d.MessageID, Phone: d.Phone, Content: d.Content, CreateTime: d.CreateTime,
		Traits: smslog.Traits{
			BatchNum: d.BatchNum, LoginName: d.LoginName, SmswayID: d.SmswayID, Type: d.Type, SmsType: d.SmsType, State: d.State,
			SentStatus: d.SentStatus, Delivery: delivery,
		},
		ReportTime: d.ReportTime, Extra: d.Extra, RecordedAt: d.RecordedAt,
	}, nil
}

// smsRecord is a block of counts, or a directory entry.
type smsRecord struct {
	Name         string    `bson:"_id"`
	Data         []byte    `bson:"data"`
	WaitingSince time.Time `bson:"waitingSince,omitempty"`
}

func idIn[T any](ids []T) bson.M { return bson.M{"_id": bson.M{"$in": ids}} }

// idUnder matches the names that start with prefix. No name goes on with the last character of Unicode.
func idUnder(prefix string) bson.M {
	return bson.M{"_id": bson.M{"$gte": prefix, "$lt": prefix + "\U0010ffff"}}
}
