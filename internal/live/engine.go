package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/maypok86/otter/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator"

	"steprank/internal/auth"
	"steprank/internal/fault"
)

// engine takes a request to its result, whatever the transport.
type engine struct {
	policy    Policy
	refreshes Refreshes
	executor  *executor.Executor
	documents *documents
	shared    *otter.Cache[resultKey, *slot]

	// Work that has not been seen before waits in strangers or members, by
	// whether it came with a credential. Renewing a shared result waits in regulars.
	strangers, members, regulars *lane

	executions, sharedHits atomic.Int64
}

func newEngine(cfg Config) *engine {
	e := &engine{
		policy:    cfg.Policy,
		refreshes: cfg.Refreshes,
		executor:  executor.New(cfg.Schema),
		documents: newDocuments(cfg.Schema.Schema()),
		shared:    newSharedCache(),
		strangers: newLane(),
		members:   newLane(),
		regulars:  newLane(),
	}
	e.executor.SetErrorPresenter(cfg.Policy.Present)
	e.executor.SetRecoverFunc(panicked)
	return e
}

// operation is a request that is valid, and that its caller may run.
type operation struct {
	gql    graphql.OperationContext
	doc    *document
	caller auth.Caller
	plan   Plan
}

func (o *operation) is(kind ast.Operation) bool { return o.gql.Operation.Operation == kind }

func (e *engine) prepare(ctx context.Context, caller auth.Caller, req *request) (op *operation, err error) {
	// A socket has no net/http above it to keep a panic from ending the process.
	defer func() {
		if cause := recover(); cause != nil {
			op, err = nil, panicked(ctx, cause)
		}
	}()
	doc, err := e.document(ctx, caller, req)
	if err != nil {
		return nil, err
	}
	if op, err = e.bind(doc, req); err != nil {
		return nil, err
	}
	op.caller = caller
	if op.plan, err = e.policy.Check(caller, &op.gql); err != nil {
		return nil, err
	}
	return op, caller.Spend(op.plan.Operations)
}

func (e *engine) document(ctx context.Context, caller auth.Caller, req *request) (*document, error) {
	doc, err := e.documents.cached(req)
	if err == nil && doc == nil {
		doc, err = e.parse(ctx, caller, req.Query)
	}
	if err == nil && req.Query != "" && req.hash() != "" {
		err = e.documents.persist(req.hash(), doc)
	}
	return doc, err
}

func (e *engine) parse(ctx context.Context, caller auth.Caller, text string) (*document, error) {
	if caller.IsAdmin() {
		return e.documents.parse(text, maxAdminTokens)
	}
	leave, err := e.newcomers(caller).enterSoon(ctx, 0)
	if err != nil {
		return nil, err
	}
	defer leave()
	// A crowd that arrives with one document parses it once.
	if doc, ok := e.documents.byText.GetIfPresent(text); ok {
		return doc, nil
	}
	return e.documents.parse(text, maxTokens)
}

func (e *engine) newcomers(caller auth.Caller) *lane {
	if caller.Role == auth.Anyone {
		return e.strangers
	}
	return e.members
}

// bind does what remains of the executor's CreateOperationContext once a document is valid.
func (e *engine) bind(doc *document, req *request) (*operation, error) {
	definition := doc.tree.Operations.ForName(req.OperationName)
	if definition == nil {
		return nil, fault.New(fault.BadInput, "operationName: must name one of the document's operations")
	}
	variables, err := validator.VariableValues(e.documents.schema, definition, req.Variables)
	if err != nil {
		return nil, invalid(gqlerror.WrapIfUnwrapped(err))
	}
	if err := doc.checkNulls(definition, variables); err != nil {
		return nil, err
	}
	return &operation{doc: doc, gql: graphql.OperationContext{
		RawQuery:               doc.text,
		Doc:                    doc.tree,
		Operation:              definition,
		OperationName:          definition.Name,
		Variables:              variables,
		RecoverFunc:            panicked,
		ResolverMiddleware:     func(ctx context.Context, next graphql.Resolver) (any, error) { return next(ctx) },
		RootResolverMiddleware: func(ctx context.Context, next graphql.RootResolver) graphql.Marshaler { return next(ctx) },
	}}, nil
}

// answer returns the result of a query or mutation, or the first of a subscription.
func (e *engine) answer(ctx context.Context, op *operation) *result {
	if op.plan.Shared {
		return e.share(ctx, op, e.queryTurn)
	}
	// This is introspection, the one unshared thing that no allowance limits.
	if op.caller.Role == auth.Anyone {
		leave, err := e.strangers.enterSoon(ctx, 0)
		if err != nil {
			return e.refuse(ctx, err)
		}
		defer leave()
	}
	return e.execute(auth.With(ctx, op.caller), op)
}

// execute takes one event of a subscription, whose resolver must give its present value and start nothing.
func (e *engine) execute(ctx context.Context, op *operation) (res *result) {
	defer func() {
		if cause := recover(); cause != nil {
			res = e.refuse(ctx, panicked(ctx, cause))
		}
	}()
	e.executions.Add(1)
	next, ctx := e.executor.DispatchOperation(ctx, &op.gql)
	if response := next(ctx); response != nil {
		return newResult(response.Data, response.Errors)
	}
	// gqlgen gives no response once the context has ended.
	return e.refuse(ctx, cmp.Or(ctx.Err(), context.Canceled))
}

// refuse returns the result of an operation that did not run.
func (e *engine) refuse(ctx context.Context, err error) *result {
	list, ok := errors.AsType[gqlerror.List](err)
	if !ok {
		return newResult(nil, gqlerror.List{e.policy.Present(ctx, err)})
	}
	shown := make(gqlerror.List, len(list))
	for i, err := range list {
		shown[i] = e.policy.Present(ctx, err)
	}
	return newResult(nil, shown)
}

func panicked(_ context.Context, cause any) error {
	return fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
}
