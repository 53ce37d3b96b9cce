package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"
)

// patience is how long anything may take before the benchmark gives up.
const patience = 2 * time.Minute

type object = map[string]any

func newRequest(ctx context.Context, method, url, authorization string, body []byte) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err == nil {
		request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {authorization}}
	}
	return request, err
}

// fetch is the ordinary client, for setting up and for work that is done one call at a time.
func fetch(ctx context.Context, client *http.Client, method, url, authorization string, body []byte) ([]byte, error) {
	request, err := newRequest(ctx, method, url, authorization, body)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %.300s", response.Status, answer)
	}
	return answer, err
}

// resultOf decodes a GraphQL response whose one root field has the alias "result".
// It ignores what follows, such as the rest of a socket's message.
func resultOf[T any](body []byte) (T, error) {
	var response struct {
		Data   struct{ Result T }
		Errors []struct{ Message string }
	}
	err := json.NewDecoder(bytes.NewReader(body)).Decode(&response)
	if err == nil && len(response.Errors) > 0 {
		err = fmt.Errorf("the server says: %s", response.Errors[0].Message)
	}
	return response.Data.Result, err
}

// ask runs an operation with the API key.
func ask[T any](ctx context.Context, s *server, query string, variables object) (result T, err error) {
	body, err := json.Marshal(object{"query": query, "variables": variables})
	if err == nil {
		body, err = fetch(ctx, s.http, http.MethodPost, "http://"+s.address+"/graphql", "Bearer "+s.key, body)
	}
	if err != nil {
		return result, err
	}
	return resultOf[T](body)
}

type summary struct {
	UserCount  int
	TotalSteps int64
}

func (s *server) summary(ctx context.Context) (summary, error) {
	return ask[summary](ctx, s, `{ result: board { userCount totalSteps } }`, nil)
}

func (s *server) standing(ctx context.Context, user int) (entry, error) {
	return ask[entry](ctx, s, standingQuery, object{"user": user})
}

func (s *server) upload(ctx context.Context, uploads ...object) error {
	results, err := ask[[]struct{ Error *struct{ Message string } }](ctx, s,
		`mutation($uploads: [StepUpload!]!) { result: uploadStepsBatch(uploads: $uploads) { error { message } } }`,
		object{"uploads": uploads})
	for _, result := range results {
		if result.Error != nil {
			return fmt.Errorf("an upload was refused: %s", result.Error.Message)
		}
	}
	return err
}

// poll asks until done is true, and gives up after patience.
func poll(ctx context.Context, what string, done func() (bool, error)) error {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := pause(ctx, 20*time.Millisecond); err != nil {
			return err
		}
	}
	return fmt.Errorf("waited %s for %s", patience, what)
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
