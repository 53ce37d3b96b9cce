package scalar

import (
	"encoding/json"
	"io"

	"github.com/99designs/gqlgen/graphql"

	"steprank/internal/fault"
)

// MarshalObject writes a Map, which is held as JSON text so that its numbers stay exact.
func MarshalObject(text string) graphql.Marshaler {
	return graphql.WriterFunc(func(w io.Writer) { _, _ = io.WriteString(w, text) })
}

// UnmarshalObject reads a Map. Its keys come out sorted, so equal objects have equal text.
func UnmarshalObject(v any) (string, error) {
	if object, ok := v.(map[string]any); ok {
		if text, err := json.Marshal(object); err == nil {
			return string(text), nil
		}
	}
	return "", fault.New(fault.BadInput, "must be a JSON object")
}
