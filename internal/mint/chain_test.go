package mint

import (
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
)

func TestOnlyItsHolderExtendsACredential(t *testing.T) {
	cast, user := fixtures.NewCast(time.Now), fixtures.NewKey(sdjwt.ES256)
	credential, err := sdjwt.Issue(cast.Wallet.Key, sdjwt.Members{"cnf": sdjwt.Members{"jwk": user.Public()}}, sdjwt.Options{})
	if err != nil {
		t.Fatal(err)
	}
	closed := mandate.Closed{Payment: cast.Merchant.Bill(fixtures.EUR("1.00"))}
	binding := sdjwt.Binding{IssuedAt: time.Now()}
	if _, err := Extend(credential, cast.Agent.Key, closed, binding); err == nil {
		t.Error("another key extended it")
	}
	token, err := Extend(credential, user, closed, binding)
	if err == nil {
		_, err = mandate.Verify(mandate.Presentation{PaymentMandate: token}, cast.Trust(), cast.Policy())
	}
	if err != nil {
		t.Error(err)
	}
}
