package verifier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

const maxPayeeBytes = 512

// price fills in a quote from the checkout that its merchant signs.
func (s *Service) price(ctx context.Context, parties *directory, q *api.Quote) (err error) {
	if q.CheckoutJWT, err = s.fetchCheckout(ctx, parties.parties[q.MerchantID].CheckoutURL, q); err != nil {
		return err
	}
	_, err = verifyWithKeys(ctx, parties, func(trust *mandate.Trust) (struct{}, error) { return struct{}{}, readCheckout(trust, q) })
	if err != nil && !errors.Is(err, errKeysUnavailable) {
		return unquotable(api.CheckoutInvalid, "the checkout from the merchant %q cannot be quoted: %.500s", q.MerchantID, err)
	}
	return err
}

// readCheckout verifies q.CheckoutJWT, and takes the quote's terms from it.
func readCheckout(trust *mandate.Trust, q *api.Quote) error {
	jwt, err := sdjwt.ParseJWT(q.CheckoutJWT)
	if err != nil {
		return err
	}
	signers, err := trust.Signers(mandate.MerchantRole, jwt, jwt.Claims.Text("iss"), q.CreatedAt)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(signers, func(signer mandate.Reliance) bool { return signer.Party == q.MerchantID }) {
		return errors.New("another merchant signed it")
	}
	cart, err := mandate.ParseCheckout(q.CheckoutJWT)
	if err != nil {
		return err
	}
	q.Payee, q.TransactionID = cart.Merchant, sdjwt.SHA256.Sum(q.CheckoutJWT)
	q.Amount, _ = cart.Total()
	return cmp.Or(checkCart(cart, q.CartID), checkPayee(trust, q), endWithCheckout(q, jwt.Claims))
}

func checkCart(cart *mandate.Checkout, id string) error {
	total, shown := cart.Total()
	switch {
	case cart.ID != id:
		return fmt.Errorf("its id is %q, and the cart is %q", cart.ID, id)
	case slices.Contains([]string{"complete_in_progress", "completed", "canceled"}, cart.Status):
		return fmt.Errorf("its status is %s", cart.Status)
	case !shown:
		return errors.New("it has no currency or no total")
	}
	return total.Validate()
}

func checkPayee(trust *mandate.Trust, q *api.Quote) error {
	switch p := q.Payee; {
	case p.ID == "" || p.Name == "":
		return errors.New("it has no merchant with an id and a name")
	case max(len(p.ID), len(p.Name), len(p.Website)) > maxPayeeBytes || strings.Contains(p.ID+p.Name+p.Website, "\x00"):
		return fmt.Errorf("its merchant's id, name and website must each have at most %d bytes, and no U+0000", maxPayeeBytes)
	case !trust.Lists(q.MerchantID, p.ID):
		return fmt.Errorf("the merchant does not list the payee %q", p.ID)
	}
	return nil
}

// endWithCheckout shortens a quote's life to the JWT's exp and to UCP's expires_at.
func endWithCheckout(q *api.Quote, claims sdjwt.Object) error {
	exp, expiresAt := math.Inf(1), q.ExpiresAt
	for name, into := range map[string]any{"exp": &exp, "expires_at": &expiresAt} {
		if raw := claims.Get(name); raw != nil && json.Unmarshal(raw, into) != nil {
			return fmt.Errorf("its %s is not a time", name)
		}
	}
	q.ExpiresAt = time.Unix(int64(max(0, min(exp, float64(expiresAt.Unix()), float64(q.ExpiresAt.Unix())))), 0).UTC()
	if !q.ExpiresAt.After(q.CreatedAt) {
		return fmt.Errorf("it expired at %s", q.ExpiresAt.Format(time.RFC3339))
	}
	return nil
}
