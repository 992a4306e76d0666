package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// pigSet is the set whose peer is the real Pig, running the same script in local mode.
const pigSet = "pigmix"

// pigContenders gives Pig all the threads, and takes the sleeps out of its polling.
func (h *harness) pigContenders(j job) []contender {
	script := h.fill(j.script(".pig"))
	original := []string{
		"java", "-XX:+UseParallelGC", "-Xmx4g", "-Dpig.jobcontrol.sleep=20", "-Dmapreduce.client.completion.pollinterval=20",
		fmt.Sprint("-Dmapreduce.local.map.tasks.maximum=", h.threads), "-Dhadoop.tmp.dir=" + h.scratch, "-Dpig.temp.dir=" + h.scratch,
		"-cp", filepath.Join(h.pigJars, "*"), "org.apache.pig.Main", "-x", "local", "-l", filepath.Join(h.scratch, "pig.log"), "-e", script,
	}
	return []contender{{name: "Pig 0.17", command: original, once: true}, {name: "Pig", own: true, command: []string{"env", "SENGI_JARS=" + h.pigJars, h.sengi, "pig", "-x", "local", "-e", script}}}
}

// buildUDF makes the jar of the job that has a function in Java, if that job is among those chosen.
func (h *harness) buildUDF(chosen []job) error {
	if !slices.Contains(chosen, job{set: pigSet, name: "java-udf"}) {
		return nil
	}
	if err := os.WriteFile(filepath.Join(h.data, "Initials.java"), []byte(script("Initials.java")), 0o666); err != nil {
		return err
	}
	jars, err := filepath.Abs(h.pigJars)
	if err != nil {
		return err
	}
	build := exec.Command("sh", "-c", `javac -proc:none -cp "$0/*" Initials.java && jar cf udf.jar Initials.class`, jars)
	build.Dir, build.Stderr = h.data, os.Stderr
	return build.Run()
}
