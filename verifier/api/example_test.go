package api_test

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// Every error that the service sends is a Problem, whose reason is stable.
func ExampleProblem() {
	body := `{"status": 422, "title": "Unprocessable Entity", "detail": "EUR 21.80 is left", "reason": "budget_exceeded", "next_action": "ask_user"}`
	var problem api.Problem
	if err := json.Unmarshal([]byte(body), &problem); err != nil {
		panic(err)
	}
	fmt.Println(problem.Reason, problem.NextAction == api.AskUser)
	// Output: budget_exceeded true
}
