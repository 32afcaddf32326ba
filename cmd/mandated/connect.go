package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/replica"
	"github.com/mandated-ap2/mandated/internal/sandbox"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

const (
	serverVariable = "MANDATED_SERVER"
	apiKeyVariable = "MANDATED_API_KEY"
	defaultServer  = "http://" + defaultListen
	// noKey is the role of a call that needs no API key.
	noKey api.Role = ""
)

// A connection is the flags that say which service to call, and with which key.
type connection struct {
	server, keyFile string
	timeout         time.Duration
}

func (c *connection) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&c.server, "server", "", "the service's `URL`, also from "+serverVariable+" (default: the running sandbox, or "+defaultServer+")")
	flags.StringVar(&c.keyFile, "api-key-file", "", "`file` with your API key, in place of "+apiKeyVariable)
	flags.DurationVar(&c.timeout, "timeout", 10*time.Second, "how long to keep resending")
}

// A target is a service and the key that may go to it.
type target struct {
	client.Config
	sandbox sandbox.Folder // "" for a real service
}

// resolve never pairs the sandbox's key with another server, nor another key with the sandbox.
func (c *connection) resolve(cmd *cobra.Command, role api.Role) (t target, err error) {
	t.URL, t.Timeout = cmp.Or(c.server, os.Getenv(serverVariable)), c.timeout
	if t.Key, err = c.givenKey(cmd); err != nil {
		return t, err
	}
	if dataDir, homeless := sandbox.DataDir(); homeless == nil {
		err = t.completeFrom(cmd.Context(), dataDir, role)
	}
	t.URL = cmp.Or(t.URL, defaultServer)
	switch {
	case err != nil:
		return t, misuse{err}
	case role == noKey:
		t.Key = ""
	case t.Key == "":
		return t, misusef("no API key for the role %s: set %s, give --api-key-file, or run 'mandated serve --sandbox'", role, apiKeyVariable)
	}
	return t, nil
}

func (c *connection) givenKey(cmd *cobra.Command) (string, error) {
	if c.keyFile != "" {
		return readToken(cmd, c.keyFile)
	}
	return strings.TrimSpace(os.Getenv(apiKeyVariable)), nil
}

// completeFrom takes what was not given from the sandbox, or from the local service's data folder.
func (t *target) completeFrom(ctx context.Context, dataDir string, role api.Role) error {
	box := sandbox.In(dataDir)
	running, trialKey := box.URL(), t.Key != "" && box.Owns(t.Key)
	if t.URL == "" && (t.Key == "" || trialKey) {
		t.URL = running
	}
	t.URL = strings.TrimRight(cmp.Or(t.URL, defaultServer), "/")
	inSandbox := running != "" && reaches(ctx, t.URL, running)
	switch {
	case inSandbox && (t.Key == "" || trialKey):
		return t.enter(box, running, role)
	case inSandbox:
		return fmt.Errorf("%s is the sandbox, and your API key is not one of its own: unset %s and leave out --api-key-file, or name another --server", running, apiKeyVariable)
	case trialKey:
		return errors.New("your API key is the sandbox's, and goes to no other server: run 'mandated serve --sandbox' and name no other --server, or use a real key")
	case t.Key == "" && t.URL == defaultServer:
		adminKey, _ := os.ReadFile(filepath.Join(dataDir, replica.AdminKeyFile)) // without one, a key is asked for
		if t.Key = strings.TrimSpace(string(adminKey)); t.Key != "" && role != noKey {
			t.Transport = &http.Transport{DialContext: replica.Beacon(dataDir).Dial}
		}
	}
	return nil
}

func (t *target) enter(box sandbox.Folder, address string, role api.Role) (err error) {
	t.sandbox, t.URL, t.Transport = box, address, &http.Transport{DialContext: replica.Beacon(box).Dial}
	if t.Key == "" && role != noKey {
		t.Key, err = box.Key(role)
	}
	return err
}

// reaches reports whether server is the sandbox under any name, such as localhost.
func reaches(ctx context.Context, server, sandboxURL string) bool {
	given, badGiven := url.Parse(server)
	box, badBox := url.Parse(sandboxURL)
	if badGiven != nil || badBox != nil || given.Port() != box.Port() {
		return false
	}
	addresses, _ := net.DefaultResolver.LookupIP(ctx, "ip", given.Hostname()) // an unknown host reaches nothing
	return slices.ContainsFunc(addresses, func(ip net.IP) bool { return ip.IsUnspecified() || ip.Equal(net.ParseIP(box.Hostname())) })
}
