package webhook

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/mandated-ap2/mandated/internal/outbound"
)

// maxReplyBytes of a reply are read, only so that the connection can be used again.
const maxReplyBytes = 4 << 10

// NewSecret makes an endpoint's signing secret.
func NewSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // never fails
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

type endpoint struct{ ID, Queue, URL, Secret string }

func (e endpoint) send(ctx context.Context, m *message, at time.Time) error {
	header, err := e.sign(m, at)
	if err != nil {
		return err
	}
	reply, err := outbound.Do(ctx, outbound.Request{
		Method: http.MethodPost, URL: e.URL, Header: header, Body: m.payload, Timeout: callTimeout, MaxBytes: maxReplyBytes,
	})
	switch {
	case reply.Status/100 == 2:
		return nil
	case reply.Status != 0:
		return fmt.Errorf("the receiver answered %d", reply.Status)
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("the receiver did not answer within %v", callTimeout)
	}
	return err
}

func (e endpoint) sign(m *message, at time.Time) (http.Header, error) {
	signer, err := standardwebhooks.NewWebhook(e.Secret)
	if err != nil {
		return nil, err
	}
	signature, err := signer.Sign(m.id, at, m.payload)
	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"mandated"}}
	header.Set(standardwebhooks.HeaderWebhookID, m.id)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(at.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return header, err
}

// describe makes an error, which may quote the receiver, short and fit to store.
func describe(err error) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, fmt.Sprintf("%.300s", err))
}
