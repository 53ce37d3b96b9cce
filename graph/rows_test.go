package graph

import (
	"context"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"

	"steprank/graph/generated"
	"steprank/internal/ranking"
)

// fixedRows answers rankAll with the first pageSize of some awkward rows.
type fixedRows struct {
	generated.ResolverRoot
	generated.QueryResolver
}

func (f fixedRows) Query() generated.QueryResolver { return f }

func (fixedRows) RankAll(_ context.Context, _, pageSize int, _ *string) ([]ranking.Row, error) {
	return []ranking.Row{
		{Position: 1, Rank: 1, UserID: `"a\`, Name: new("<名\n🏃>"), TotalCount: 1<<31 - 1},
		{Position: 3, Rank: 2, UserID: "007"},
	}[:pageSize], nil
}

func TestWriteRows_GivesTheSameBytesAsTheGeneratedCode(t *testing.T) {
	schema := generated.NewExecutableSchema(generated.Config{Resolvers: fixedRows{}})
	plain, tuned := executor.New(schema), executor.New(schema)
	tuned.AroundFields(writeRows)
	run := func(e *executor.Executor, query string) string {
		ctx := graphql.StartOperationTrace(t.Context())
		op, errs := e.CreateOperationContext(ctx, &graphql.RawParams{Query: query})
		if errs != nil {
			t.Fatal(errs)
		}
		next, ctx := e.DispatchOperation(ctx, op)
		response := next(ctx)
		if response.Errors != nil {
			t.Fatal(response.Errors)
		}
		return string(response.Data)
	}

	var all string
	for _, field := range schema.Schema().Types[rankEntry].Fields {
		if all += " " + field.Name; columnFor(field.Name) == nil {
			t.Errorf("%s is left to the slower generated code", field.Name)
		}
	}
	for _, query := range []string{
		`{ rankAll(pageSize: 2) { __typename` + all + ` } }`,
		`{ rankAll(pageSize: 0) { rank } }`,
		`{ rankAll(pageSize: 2) { rank @skip(if: true) } }`,
		`{ a: rankAll(pageSize: 2) { rank: position position: rank id: userId userId } b: rankAll(pageSize: 1) { name } }`,
		`{ rankAll(pageSize: 2) { name ...F ... { rank name } } rankAll(pageSize: 2) { userId rank } }
			fragment F on RankEntry { totalCount rank position @include(if: false) }`,
	} {
		if got, want := run(tuned, query), run(plain, query); got != want {
			t.Errorf("%s\n got %s\nwant %s", query, got, want)
		}
	}
}
