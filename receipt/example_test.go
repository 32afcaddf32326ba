package receipt_test

import (
	"fmt"
	"log"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/receipt"
)

func ExampleVerifyPayment() {
	cast := fixtures.NewCast(time.Now)
	closed := cast.Wallet.Direct(cast.Merchant.Bill(fixtures.EUR("19.90")))
	token := cast.Processor.Declined(fixtures.Reference(closed))

	verified, err := receipt.VerifyPayment(token, cast.Trust(), time.Now())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(verified.Signers()[0].Party, verified.Claims().Success, verified.Claims().Error)
	// Output: processor false card_declined
}
