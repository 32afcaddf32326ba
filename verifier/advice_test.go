package verifier

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// declaredReasons reads the source, so that a new reason cannot be overlooked.
func declaredReasons(t *testing.T) []mandate.Reason {
	file, err := parser.ParseFile(token.NewFileSet(), "../mandate/reason.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	var reasons []mandate.Reason
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.ValueSpec); ok && spec.Type != nil && len(spec.Values) == 1 {
			reasons = append(reasons, mandate.Reason(strings.Trim(spec.Values[0].(*ast.BasicLit).Value, `"`)))
		}
	}
	if !slices.Contains(reasons, mandate.BudgetExceeded) {
		t.Fatalf("found only %v", reasons)
	}
	return reasons
}

func TestEachReasonHasAdvice(t *testing.T) {
	badlyMade := []mandate.Reason{
		mandate.Malformed, mandate.TooLarge, mandate.UnsupportedAlgorithm, mandate.BadSignature, mandate.BadDisclosure,
		mandate.BrokenChain, mandate.WrongType, mandate.WrongAudience, mandate.WrongNonce, mandate.InvalidContent,
	}
	ofReceipts := []mandate.Reason{mandate.ReferenceUnknown, mandate.ReferenceAmbiguous, mandate.WrongProcessor, mandate.WrongMerchant}
	for _, reason := range append(declaredReasons(t), budget.TokenExpired, budget.AttemptCancelled) {
		c := counselFor(reason)
		if !slices.Contains(ofReceipts, reason) && (c == fixTheChain) != slices.Contains(badlyMade, reason) {
			t.Errorf("%s has the advice %+v", reason, c)
		}
	}
}

func TestAdviceNeverInvitesASecondPayment(t *testing.T) {
	counsels := []counsel{counselFor(mandate.PurchaseInFlight), counselFor(mandate.PurchasePaid)}
	for _, state := range budget.States {
		if state.Live() {
			counsels = append(counsels, counselOn(&budget.Attempt{State: state}))
		}
	}
	for _, c := range counsels {
		if c.next == api.NewMandate || c.next == api.AskUser || strings.Contains(c.advice, "Nothing was paid") {
			t.Errorf("money may have moved, but the advice is %+v", c)
		}
	}
}
