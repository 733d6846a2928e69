//go:build unix

package ci

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestActionKeepsOneCommentUpToDate(t *testing.T) {
	const quoted = "<!-- benchrun: benchrun --> typed by a person"
	r := newRunner(t, `[{"id": 1, "user": {"type": "User", "login": "u"}, "body": "`+quoted+`"}]`)
	for status, want := range []struct{ outcome, comment string }{
		{"pass", "report 0"}, {"regression", "report 1"}, {"error", "stopped before it had a report"},
	} {
		j := r.play(status)
		if got := j.values["steps.run.outputs.outcome"]; got != want.outcome || j.failed != (status != 0) {
			t.Errorf("exit %d: outcome %q, failed %v\n%s", status, got, j.failed, j.log)
		}
		if got := r.comments(); len(got) != 2 || got[0].Body != quoted || !strings.Contains(got[1].Body, want.comment) {
			t.Errorf("exit %d: comments %q\n%s", status, got, j.log)
		}
	}
	if r.play(0, "inputs.name", "other"); len(r.comments()) != 3 {
		t.Errorf("another name did not get its own comment: %q", r.comments())
	}
}

func TestActionKeepsItsVerdictWithoutAComment(t *testing.T) {
	for name, settings := range map[string][]string{
		"fork":       {"inputs.token", "reader"},
		"push":       {"github.event.pull_request.number", ""},
		"turned off": {"inputs.comment", "false"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRunner(t, "[]")
			for status := range 2 {
				j := r.play(status, settings...)
				if j.failed != (status != 0) || len(r.comments()) != 0 || len(r.artifacts("benchrun")) != 1 {
					t.Errorf("exit %d: failed %v, comments %q\n%s", status, j.failed, r.comments(), j.log)
				}
				if strings.Contains(j.log, "::notice") != (name == "fork") {
					t.Errorf("log: %s", j.log)
				}
			}
		})
	}
}

func TestActionPassesArgumentsAsText(t *testing.T) {
	r := newRunner(t, "[]")
	j := r.play(0, "inputs.args", "-bench 'A|B c$' \"$(echo x)\"\n* ;")
	if want := []string{"gate", "-bench", "A|B c$", "$(echo x)", "*", ";"}; !slices.Equal(r.args(), want) {
		t.Errorf("got %q\n%s", r.args(), j.log)
	}
	for input, bad := range map[string]string{"args": "-bench 'A", "name": "a/b", "shard": "two"} {
		if j := r.play(0, "inputs."+input, bad); !j.failed || !strings.Contains(j.log, "The "+input+" input") {
			t.Errorf("%s %q: failed %v\n%s", input, bad, j.failed, j.log)
		}
	}
}

func TestActionMergesShards(t *testing.T) {
	r := newRunner(t, "[]")
	for status, shard := range []string{"1/2", "2/2"} {
		r.play(status, "inputs.shard", shard)
		if !slices.Equal(r.args(), []string{"gate", "-shard", shard}) || len(r.comments()) != 0 {
			t.Errorf("shard %s: arguments %q, comments %q", shard, r.args(), r.comments())
		}
	}
	j := r.play(1, "inputs.merge", "true")
	args := r.args()
	for i := range args {
		args[i] = filepath.Base(args[i])
	}
	if !slices.Equal(args, []string{"merge", "benchrun-shard-1", "benchrun-shard-2"}) || !j.failed || len(r.comments()) != 1 {
		t.Errorf("arguments %q, failed %v, comments %q\n%s", args, j.failed, r.comments(), j.log)
	}
}

func TestActionSaysWhatAnOldGoNeeds(t *testing.T) {
	r := newRunner(t, "[]")
	write(t, filepath.Join(r.fake, "go-version"), "go1.20.14")
	if j := r.play(0); !j.failed || !strings.Contains(j.log, "the go input") {
		t.Errorf("failed %v\n%s", j.failed, j.log)
	}
	newer := filepath.Join(r.fake, "newer")
	if err := os.WriteFile(newer, []byte("#!/bin/sh\n[ $1 = version ] && echo go version go1.26.0 x || exec go \"$@\"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	if j := r.play(0, "inputs.go", newer); j.failed {
		t.Error(j.log)
	}
}

func TestActionTrustsTheCheckoutOfAContainerJob(t *testing.T) {
	r := newRunner(t, "[]")
	r.play(0)
	if got := read(t, filepath.Join(r.fake, "trusted")); !strings.Contains(got, "*") {
		t.Errorf("benchrun's git trusts %q", got)
	}
}

func TestActionOnEnterpriseServerGatesAndCommentsWithoutArtifacts(t *testing.T) {
	r := newRunner(t, "[]")
	const server, url = "github.server_url", "https://git.example.invalid"
	if j := r.play(0, server, url); j.failed || len(r.comments()) != 1 || len(r.artifacts("*")) != 0 {
		t.Errorf("failed %v, comments %q, artifacts %q\n%s", j.failed, r.comments(), r.artifacts("*"), j.log)
	}
	if j := r.play(0, server, url, "inputs.merge", "true"); !j.failed || !strings.Contains(j.log, "benchrun merge") {
		t.Errorf("failed %v\n%s", j.failed, j.log)
	}
}
