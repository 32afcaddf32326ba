package settlement

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/mandated-ap2/mandated/mandate"
)

const (
	head  = "reference,payment_id,amount,currency,status\n"
	clean = head + "a,p1,1234.50,EUR,settled\n,p2,7,JPY,declined\n"
)

var major = Format{Unit: "major"}

func readAll(text string, format Format) ([]row, error) {
	r, err := NewReader(strings.NewReader(text), format)
	if err != nil {
		return nil, err
	}
	return r.read(100)
}

func TestSavedFormsReadAlike(t *testing.T) {
	want := []row{
		{Names: []string{"a"}, PaymentID: "p1", Amount: mandate.Amount{Minor: 123450, Currency: "EUR"}, Status: succeeded},
		{PaymentID: "p2", Amount: mandate.Amount{Minor: 7, Currency: "JPY"}, Status: failed},
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	mapped := Format{Unit: "minor", Columns: map[string]string{"reference": "Beleg", "amount": "Betrag"}, Words: map[string]string{"Gebucht": "succeeded", "fee": "ignore"}}
	for name, c := range map[string]struct {
		text   string
		format Format
	}{
		"clean":           {clean, major},
		"BOM and CRLF":    {"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), major},
		"UTF-16 and tabs": {utf16, major},
		"sep line":        {"sep=^\n" + strings.ReplaceAll(clean, ",", "^"), major},
		"title":           {"Acme's \"daily report, amount in EUR\n\n" + clean, major},
		"totals":          {clean + ",,,,\nTotal,,1241.50,,\n,,1241.50,,\nMade by Acme\n", major},
		"header again":    {strings.Replace(clean, ",p2", head+",p2", 1), major},
		"German":          {"Reference;Payment ID;AMOUNT;Currency;Status\na;p1;1.234,50 €;eur;Settled\n;;;;\n;p2;7,00;JPY;DECLINED", major},
		"padded":          {" reference , payment_id,amount,currency,status,\n 'a , \"p1\",\"1,234.50\", EUR ,settled ,\n,\"=\"\"p2\"\"\",7,JPY,declined,", major},
		"idempotency key": {strings.NewReplacer("reference", "Idempotency-Key", "a,p1", "mandated-a,p1").Replace(clean), major},
		"mapped":          {"beleg,payment_id,amount,betrag,currency,status\na,p1,x,123450,EUR,gebucht\n,,x,1,EUR,fee\n,p2,x,7,JPY,failed", mapped},
	} {
		got, err := readAll(c.text, c.format)
		for i := range got {
			got[i].Line = 0
		}
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestAmounts(t *testing.T) {
	for _, c := range []struct {
		cell, currency, decimal string
		want                    int64
	}{
		{"38.2", "EUR", "", 3820}, {"38,20", "EUR", "", 3820}, {"EUR 38", "EUR", "", 3800}, {"1\u202f234,5", "EUR", "", 123450},
		{"1'234.50", "CHF", "", 123450}, {"1,23,456.00", "INR", "", 12345600}, {"1.234.567", "JPY", "", 1234567},
		{"0.125", "KWD", "", 125}, {"1.234", "KWD", ".", 1234}, {"1.234", "KWD", ",", 1234000},
		{"-€5.00", "EUR", "", -500}, {"(5.00)", "EUR", "", -500}, {"5,00-", "EUR", "", -500},
	} {
		got, negative, err := Format{Unit: "major", Decimal: c.decimal}.parseAmount(c.cell, c.currency)
		if negative {
			got.Minor = -got.Minor
		}
		if err != nil || got.Minor != c.want {
			t.Errorf("%+v: got %d, %v", c, got.Minor, err)
		}
	}
}

func TestBadFilesNameTheLineValueAndFix(t *testing.T) {
	for _, c := range []struct {
		text   string
		format Format
		want   string
	}{
		{clean + "a,p,1.234,EUR,paid", major, `line 4: the amount "1.234" could be 1.234 or 1234: give --decimal`},
		{clean + `a,p,"1,234",EUR,paid`, major, `line 4: the amount "1,234" could be 1234 or 1.234`},
		{clean + "a,p,1.2345,EUR,paid", major, `line 4: amount "1.2345" has too many decimals`},
		{clean + "a,p,USD 1,EUR,paid", major, `line 4: the amount "USD 1" is not a number`},
		{clean + "a,p,1,50,EUR,paid", major, "line 4: the row has 6 cells and the header 5"},
		{clean + "a,p,1,EURO,paid", major, `line 4: the currency "EURO"`},
		{clean + "a,1.2E+15,1,EUR,paid", major, `line 4: the payment_id "1.2E+15" is what a spreadsheet made`},
		{clean + "#NAME?,p,1,EUR,paid", major, "import that column as text"},
		{clean + "\xff,p,1,EUR,paid", major, "save the file as UTF-8"},
		{clean + ",,1,EUR,paid", major, "line 4: the row has no id"},
		{clean + "a,p,1", major, `line 4: the row "a,p,1" has no status`},
		{clean + "a,p,1.2E+03,EUR,paid", major, "format that column as a plain number"},
		{strings.ReplaceAll(clean, "\n", "\r"), major, "line 1 ends in CR alone"},
		{clean + ",,1,EUR,\na,p,1,EUR,paid", major, "line 5: a payment follows line 4"},
		{clean + "\"a,p,1,EUR,paid\n" + clean, major, "line 4: extraneous or missing \""},
		{clean + strings.Repeat("a", 2*maxRowBytes), major, "line 4: the row is longer than 1 MiB"},
		{"Title\n\n" + clean + "\na,p,1,EUR,booked", major, `line 7: the status "booked" is unknown: give --status`},
		{clean, Format{Unit: "minor"}, `line 2: the amount "1234.50" is not a whole number of minor units`},
		{clean, Format{Unit: "major", Decimal: ","}, `line 2: the amount "1234.50" is not a number with the decimal mark ","`},
		{clean, Format{Unit: "cents"}, "--unit must be"},
		{clean, Format{Unit: "major", Currency: "EUR"}, "leave out --currency"},
		{clean, Format{Unit: "major", Columns: map[string]string{"type": "Kind"}}, `no column "Kind"`},
		{clean, Format{Unit: "major", Columns: map[string]string{"sum": "x"}}, "the field must be one of"},
		{clean, Format{Unit: "major", Words: map[string]string{"ok": "fine"}}, "the meaning must be one of"},
		{"", major, "the file is empty"},
		{"Title\nreference;Betrag;currency", major, "--column amount=NAME"},
		{"reference,amount,currency", major, "--assume-status"},
		{"reference,amount,Amount,currency,status", major, `two columns named "amount"`},
	} {
		if _, err := readAll(c.text, c.format); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v; want %s", err, c.want)
		}
	}
}

func TestARefundsOwnStatusIsNotThePayments(t *testing.T) {
	rows, err := readAll("reference,type,amount,currency,status\na,Refund,5,EUR,failed\na,,-5,EUR,paid", major)
	if err != nil || len(rows) != 2 || rows[0].Status != refund || rows[1].Status != refund {
		t.Errorf("got %v, %v; want two refunds", rows, err)
	}
}

func TestOnlyAPaymentsTypeStandsForThePayment(t *testing.T) {
	const typed = "reference,amount,currency,status,type\na,5,EUR,settled,"
	for _, word := range []string{"void", "voided", "chargeback", "payment_refund", "settled"} {
		want := `line 2: the type "` + word + `" is unknown: give --status '` + word + `=MEANING'`
		if _, err := readAll(typed+word, major); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}
	mapped := Format{Unit: "major", Words: map[string]string{"Settled": "payment", "chargeback": "refund"}}
	for word, want := range map[string]status{"": succeeded, "Payment": succeeded, "charge": succeeded, "settled": succeeded, "chargeback": refund} {
		if rows, err := readAll(typed+word, mapped); err != nil || len(rows) != 1 || rows[0].Status != want {
			t.Errorf("the type %q gave %v, %v; want %s", word, rows, err, want)
		}
	}
}
