package servicetest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
)

// A contract is an OpenAPI file, ready to judge exchanges.
type contract struct {
	document *openapi3.T
	router   routers.Router
	// unlisted stands for any call that the file lacks, whose only reply is a problem.
	unlisted *routers.Route
}

// contracts holds a function for each file that parses it once, since that takes longer than most tests.
var contracts sync.Map

func contractOf(file []byte) (*contract, error) {
	parse, _ := contracts.LoadOrStore(string(file), sync.OnceValues(func() (*contract, error) { return parseContract(file) }))
	return parse.(func() (*contract, error))()
}

func parseContract(file []byte) (*contract, error) {
	loader := openapi3.NewLoader()
	document, err := loader.LoadFromData(file)
	if err == nil {
		err = document.Validate(loader.Context)
	}
	if err != nil {
		return nil, fmt.Errorf("openapi.yaml: %w", err)
	}
	problem := openapi3.NewResponses(openapi3.WithName("default", document.Components.Responses["Problem"].Value))
	router, err := gorillamux.NewRouter(document)
	return &contract{document, router, &routers.Route{Spec: document, Operation: &openapi3.Operation{Responses: problem}}}, err
}

// OpenAPI returns the file that the service serves. Tests share it, and must not change it.
func (s *Service) OpenAPI() *openapi3.T { return s.contract.document }

// turnedAway are the statuses of a request that need not have been valid.
var turnedAway = []int{
	http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound,
	http.StatusMethodNotAllowed, http.StatusRequestEntityTooLarge,
}

func (c *contract) check(request *http.Request, reply *Reply) error {
	if reply.Status == http.StatusInternalServerError {
		return errors.New("no request may get a 500")
	}
	options := &openapi3filter.Options{IncludeResponseStatus: true, SkipSettingDefaults: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc}
	input := &openapi3filter.RequestValidationInput{Request: request.Clone(request.Context()), Route: c.unlisted, Options: options}
	if route, parameters, err := c.router.FindRoute(request); err == nil {
		input.Route, input.PathParams = route, parameters
	}
	err := openapi3filter.ValidateResponse(request.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Options: options,
		Status: reply.Status, Header: reply.Header, Body: io.NopCloser(bytes.NewReader(reply.Body)),
	})
	if err != nil || input.Route == c.unlisted || slices.Contains(turnedAway, reply.Status) {
		return err
	}
	if input.Request.Body, err = request.GetBody(); err != nil {
		return err
	}
	return openapi3filter.ValidateRequest(request.Context(), input)
}
