package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"steprank/internal/testbed"
)

func TestMonitoring_NamesOnlyMetricsThatAServerExports(t *testing.T) {
	testbed.OnBothEngines(t, func(t *testing.T, storage testbed.Storage) {
		_, page, err := testbed.Serve(t, storage).Get(t.Context(), "/metrics")
		testbed.Must(t, err)
		// Prometheus makes "up" itself.
		page += "up 1\n"
		for _, query := range slices.Concat(alertQueries(t), dashboardQueries(t)) {
			names := metricNames(query)
			if len(names) == 0 {
				t.Errorf("found no metric in %s", query)
			}
			for _, name := range names {
				if !regexp.MustCompile(`(?m)^` + name + `[ {]`).MatchString(page) {
					t.Errorf("the server does not export %s, named in %s", name, query)
				}
			}
		}
	})
}

// metricNames returns the words of a PromQL query that are not labels, functions or operators.
func metricNames(query string) []string {
	rest := regexp.MustCompile(`\{.*?\}|\[.*?\]|\w+ by \(.*?\)|\w+\(|\b(and|or|unless)\b`).ReplaceAllString(query, " ")
	return regexp.MustCompile(`\b[a-zA-Z_]\w*`).FindAllString(rest, -1)
}

func deployFile(t *testing.T, name string) []byte {
	content, err := os.ReadFile(filepath.Join(testbed.Root(), "deploy", name))
	testbed.Must(t, err)
	return content
}

func alertQueries(t *testing.T) (queries []string) {
	for _, match := range regexp.MustCompile(`(?m)^ +expr: (.*)$`).FindAllSubmatch(deployFile(t, "alerts.yml"), -1) {
		queries = append(queries, string(match[1]))
	}
	if len(queries) == 0 {
		t.Fatal("found no alert rules")
	}
	return queries
}

func dashboardQueries(t *testing.T) (queries []string) {
	var dashboard struct {
		Panels     []struct{ Targets []struct{ Expr string } }
		Templating struct{ List []struct{ Query string } }
	}
	testbed.Must(t, json.Unmarshal(deployFile(t, "dashboard.json"), &dashboard))
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, target.Expr)
		}
	}
	if len(queries) == 0 {
		t.Fatal("found no panels")
	}
	for _, variable := range dashboard.Templating.List {
		if match := regexp.MustCompile(`^label_values\((.*), \w+\)$`).FindStringSubmatch(variable.Query); match != nil {
			queries = append(queries, match[1])
		}
	}
	return queries
}
