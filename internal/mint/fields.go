package mint

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/mandated-ap2/mandated/mandate"
)

// fields splits text at commas, as CSV does, into as many parts as form has. Those in brackets may be left out.
func fields(text, form string) ([]string, error) {
	mandatory, _, _ := strings.Cut(form, "[")
	least, most := strings.Count(mandatory, ",")+1, strings.Count(form, ",")+1
	reader := csv.NewReader(strings.NewReader(text))
	reader.TrimLeadingSpace = true
	records, err := reader.ReadAll()
	parts := make([]string, most)
	if err != nil || len(records) != 1 || len(records[0]) < least || len(records[0]) > most {
		return parts, fmt.Errorf("write it as %s, with double quotes around a part that holds a comma", form)
	}
	for i, part := range records[0] {
		parts[i] = strings.TrimSpace(part)
	}
	return parts, nil
}

// ParseMerchant reads ID[,NAME[,WEBSITE]]. The name defaults to the id.
func ParseMerchant(text string) (mandate.Merchant, error) {
	f, err := fields(text, "ID[,NAME[,WEBSITE]]")
	return mandate.Merchant{ID: f[0], Name: cmp.Or(f[1], f[0]), Website: f[2]}, err
}

// ParseInstrument reads ID[,TYPE[,DESCRIPTION]]. The type defaults to card.
func ParseInstrument(text string) (mandate.Instrument, error) {
	f, err := fields(text, "ID[,TYPE[,DESCRIPTION]]")
	return mandate.Instrument{ID: f[0], Type: cmp.Or(f[1], "card"), Description: f[2]}, err
}

// ParsePISP reads LEGAL_NAME,BRAND,DOMAIN.
func ParsePISP(text string) (mandate.PISP, error) {
	f, err := fields(text, "LEGAL_NAME,BRAND,DOMAIN")
	return mandate.PISP{LegalName: f[0], BrandName: f[1], DomainName: f[2]}, err
}

// ParseRequirement reads ID[|ID...][,QUANTITY]: so many of any of these items.
func ParseRequirement(text string) (mandate.Requirement, error) {
	f, err := fields(text, "ID[|ID...][,QUANTITY]")
	quantity, badQuantity := ParseCount(cmp.Or(f[1], "1"))
	requirement := mandate.Requirement{Quantity: quantity}
	for id := range strings.SplitSeq(f[0], "|") {
		id = strings.TrimSpace(id)
		requirement.Acceptable = append(requirement.Acceptable, mandate.AcceptableItem{ID: id, Title: id})
	}
	return requirement, cmp.Or(err, badQuantity)
}

// ParseLine reads ID,PRICE[,QUANTITY[,TITLE]].
func ParseLine(text string, parsePrice func(string) (mandate.Amount, error)) (Line, error) {
	f, err := fields(text, "ID,PRICE[,QUANTITY[,TITLE]]")
	price, badPrice := parsePrice(f[1])
	quantity, badQuantity := ParseCount(cmp.Or(f[2], "1"))
	if err == nil && badPrice == nil && !strings.Contains(f[1], ".") && len(f[2]) == 2 && strings.HasSuffix(price.Major(), ".00") {
		err = errors.New(`"` + f[1] + "," + f[2] + `" could be a price with a decimal comma: write the price with a point, such as EUR 1.00`)
	}
	return Line{ID: f[0], Title: cmp.Or(f[3], f[0]), Price: price, Quantity: quantity}, cmp.Or(err, badPrice, badQuantity)
}

// ParseCount reads a whole number of 1 or more.
func ParseCount(text string) (int64, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 1 {
		return 0, fmt.Errorf("%q is not a whole number of 1 or more", text)
	}
	return n, nil
}
