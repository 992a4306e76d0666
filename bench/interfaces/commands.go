package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// The interfaces here start a process for each job.

// command is the program that reads a language.
func (s *sweep) command(language string) []string {
	if language == duckDB {
		return []string{s.duckdb, "-batch", "-bail", "-noheader", "-list", "-separator", "\t"}
	}
	return []string{s.sengi, strings.ToLower(language)}
}

func (s *sweep) writeFile(name, text string) error {
	return os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o666)
}

func (s *sweep) script(ctx context.Context, tasks []task) ([]measurement, error) {
	return s.runFiles(ctx, tasks, s.command(tasks[0].language))
}

// beeline goes through the server, and draws its usual table.
func (s *sweep) beeline(ctx context.Context, tasks []task) ([]measurement, error) {
	url, err := s.serverURL(ctx)
	if err != nil {
		return nil, err
	}
	return s.runFiles(ctx, tasks, []string{s.sengi, "beeline", "-u", url, "--silent=true", "--showHeader=false"})
}

func (s *sweep) runFiles(ctx context.Context, tasks []task, command []string) ([]measurement, error) {
	command = append(command, "-f", filepath.Join(s.dir, "script"))
	return repeat(tasks, func(t task) (measurement, error) {
		if err := s.writeFile("script", t.printing()+"\n"); err != nil {
			return measurement{}, err
		}
		printed, cost, err := s.clock.Run(ctx, command, false)
		return measurement{cost.Seconds, printed}, err
	})
}

// oozie runs a workflow of one action, which stores the answer.
func (s *sweep) oozie(ctx context.Context, tasks []task) ([]measurement, error) {
	stored := filepath.Join(s.dir, "stored")
	return repeat(tasks, func(t task) (measurement, error) {
		action, script := "<pig><script>script</script></pig>", fmt.Sprintf("%s STORE answer INTO 'file://%s';", t.text, stored)
		if t.language == hive {
			action, script = "<hive xmlns='uri:oozie:hive-action:1.0'><script>script</script></hive>", fmt.Sprintf("INSERT OVERWRITE DIRECTORY 'file://%s' %s;", stored, t.text)
		}
		if err := errors.Join(os.RemoveAll(stored), s.writeFile("script", script), s.writeFile("job.properties", "oozie.wf.application.path=file://"+s.dir),
			s.writeFile("workflow.xml", "<workflow-app xmlns='uri:oozie:workflow:1.0' name='one'><start to='job'/><action name='job'>"+action+
				"<ok to='end'/><error to='fail'/></action><kill name='fail'><message>failed</message></kill><end name='end'/></workflow-app>")); err != nil {
			return measurement{}, err
		}
		_, cost, err := s.clock.Run(ctx, []string{s.sengi, "oozie", "job", "-run", "-config", filepath.Join(s.dir, "job.properties")}, false)
		if err != nil {
			return measurement{}, err
		}
		printed, err := s.output(ctx, s.sengi, "hdfs", "dfs", "-cat", "file://"+stored+"/*")
		return measurement{cost.Seconds, printed}, err
	})
}
