package graph

import (
	"github.com/99designs/gqlgen/graphql"

	"steprank/graph/scalar"
	"steprank/internal/fault"
)

// arguments are a field's, with variables and defaults filled in. They are read
// with the functions that feed the resolvers, so both see the same values.
type arguments map[string]any

func (a arguments) userID() (string, error) {
	id, err := scalar.UnmarshalID(a["userId"])
	return id, named("userId", err)
}

// count reads a negative number as 0, so that it cannot offset another. The resolver refuses it.
func (a arguments) count(name string) (int64, error) {
	n, err := scalar.UnmarshalInt(a[name])
	return max(int64(n), 0), named(name, err)
}

// pageEnd returns the last position that a page asks for.
func (a arguments) pageEnd() (int64, error) {
	begin, err := a.count("begin")
	if err != nil {
		return 0, err
	}
	size, err := a.count("pageSize")
	return begin + size, err
}

func (a arguments) list(name string) []any { return graphql.CoerceList(a[name]) }

// named starts a fault's message with the name of what it is about.
func named(name string, err error) error {
	if err == nil {
		return nil
	}
	public := fault.Public(err)
	return &fault.Error{Code: public.Code, Message: name + ": " + public.Message, Cause: public.Cause}
}
