package graph

import (
	"context"
	"io"
	"strconv"

	"github.com/99designs/gqlgen/graphql"

	"steprank/internal/ranking"
)

const rankEntry = "RankEntry"

// column writes one field of a RankEntry.
type column func(w *rowWriter, row *ranking.Row)

// writeRows is field middleware that encodes a list of RankEntry in one pass. The generated code starts
// a goroutine for each row and a context for each value, which is half the cost of a page. gqlgen still
// collects the fields, and still does all the work for a selection with a field that columnFor does not know.
func writeRows(ctx context.Context, next graphql.Resolver) (any, error) {
	result, err := next(ctx)
	rows, isRows := result.([]ranking.Row)
	if err != nil || !isRows {
		return result, err
	}
	fields := rowFields(ctx)
	columns, labels := make([]column, len(fields)), make([]string, len(fields))
	for i, field := range fields {
		if columns[i] = columnFor(field.Name); columns[i] == nil {
			return rows, nil
		}
		// A GraphQL name needs no escaping.
		labels[i] = `,"` + field.Alias + `":`
	}
	if len(labels) > 0 {
		labels[0] = labels[0][1:]
	}
	return graphql.WriterFunc(func(out io.Writer) { (&rowWriter{out: out}).list(rows, labels, columns) }), nil
}

func columnFor(field string) column {
	switch field {
	case "__typename":
		return func(w *rowWriter, _ *ranking.Row) { w.text(rankEntry) }
	case "position":
		return func(w *rowWriter, row *ranking.Row) { w.number(row.Position) }
	case "rank":
		return func(w *rowWriter, row *ranking.Row) { w.number(row.Rank) }
	case "totalCount":
		return func(w *rowWriter, row *ranking.Row) { w.number(row.TotalCount) }
	case "userId":
		return func(w *rowWriter, row *ranking.Row) { w.text(row.UserID) }
	case "name":
		return func(w *rowWriter, row *ranking.Row) {
			if row.Name == nil {
				w.raw("null")
			} else {
				w.text(*row.Name)
			}
		}
	}
	return nil
}

func rowFields(ctx context.Context) []graphql.CollectedField {
	return graphql.CollectFieldsCtx(ctx, []string{rankEntry})
}

func rowNeeds(ctx context.Context) (needs ranking.Needs) {
	for _, field := range rowFields(ctx) {
		needs.Names = needs.Names || field.Name == "name"
		needs.Positions = needs.Positions || field.Name == "position"
	}
	return needs
}

// rowWriter ignores errors as gqlgen's marshalers do: out is a buffer.
type rowWriter struct {
	out    io.Writer
	digits [20]byte
}

func (w *rowWriter) list(rows []ranking.Row, labels []string, columns []column) {
	w.raw("[")
	for r := range rows {
		if r > 0 {
			w.raw(",")
		}
		w.raw("{")
		for i, write := range columns {
			w.raw(labels[i])
			write(w, &rows[r])
		}
		w.raw("}")
	}
	w.raw("]")
}

func (w *rowWriter) raw(s string)  { _, _ = io.WriteString(w.out, s) }
func (w *rowWriter) text(s string) { graphql.MarshalString(s).MarshalGQL(w.out) }
func (w *rowWriter) number(n int)  { _, _ = w.out.Write(strconv.AppendInt(w.digits[:0], int64(n), 10)) }
