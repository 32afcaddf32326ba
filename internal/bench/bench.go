// Package bench measures mandated against two baselines from the same run: bare
// signature checks, and the textbook transaction for each request.
package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Config says what to measure, and where.
type Config struct {
	Program     string // the mandated to run as replicas
	DatabaseURL string // "" for an embedded database
	Parts       []string
	Requests    int // in each round
	Rounds      int // of which the median counts
	Clients     int // how many requests are under way at once
	Accounts    int
	History     int // attempts that the part "history" stores
	Shards      int // over which to spread the ledger on Citus; 0 for none
	Report      func(Figure)
}

// A Figure is one measurement, and perhaps its ratio to a baseline.
type Figure struct {
	Name     string  `json:"name"`
	Value    float64 `json:"value"`
	Unit     string  `json:"unit"`
	Ratio    float64 `json:"ratio,omitzero"`
	Baseline string  `json:"baseline,omitempty"`
}

type part struct {
	name string
	run  func(*run) error
}

var parts = []part{
	{"verify", (*run).verification},
	{"present", (*run).manyAccounts},
	{"busy", (*run).oneMandate},
	{"purchase", (*run).purchases},
	{"replicas", (*run).twoReplicas},
	{"latency", (*run).latency},
	{"shapes", (*run).shapes},
	{"history", (*run).history},
}

// Parts names all that can be measured, in the order in which it runs.
func Parts() []string {
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	return names
}

type run struct {
	Config
	ctx context.Context
	*database
}

// Run measures the chosen parts. Each gets an empty ledger, which is checked and then dropped.
func Run(ctx context.Context, config Config) (err error) {
	r := &run{Config: config, ctx: ctx}
	if r.database, err = openDatabase(ctx, config.DatabaseURL); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.close()) }()
	for _, p := range parts {
		if slices.Contains(config.Parts, p.name) {
			if err := p.run(r); err != nil {
				return fmt.Errorf("%s: %w", p.name, err)
			}
		}
	}
	return nil
}

func (r *run) report(name string, value float64, unit string) {
	r.Report(Figure{Name: name, Value: value, Unit: unit})
}

func (r *run) compare(name string, value float64, unit string, base float64, baseline string) {
	r.Report(Figure{Name: name, Value: value, Unit: unit, Ratio: value / base, Baseline: baseline})
}

// medians takes turns among measurements, so that a machine that slows down slows them all.
func (r *run) medians(measures ...func() (float64, error)) ([]float64, error) {
	samples := make([][]float64, len(measures))
	for range r.Rounds {
		for i, measure := range measures {
			sample, err := measure()
			if err = errors.Join(err, r.ctx.Err()); err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], sample)
		}
	}
	results := make([]float64, len(measures))
	for i := range samples {
		results[i] = percentile(samples[i], 50)
	}
	return results, nil
}

func percentile[T float64 | time.Duration](samples []T, percent int) T {
	return slices.Sorted(slices.Values(samples))[len(samples)*percent/100]
}

func micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }
