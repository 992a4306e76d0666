package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// The interfaces here are clients of a server that is running.

func (s *sweep) serverURL(ctx context.Context) (string, error) {
	url, err := s.output(ctx, s.sengi, "hiveserver2", "--url")
	return strings.TrimSpace(url), err
}

// jdbc has Apache's driver fetch every value. The client times itself, so Java's start does not count.
func (s *sweep) jdbc(ctx context.Context, tasks []task) ([]measurement, error) {
	url, err := s.serverURL(ctx)
	if err != nil {
		return nil, err
	}
	command := []string{"java", "-Drows=true", "-cp", s.driver, s.client, url}
	for _, t := range tasks {
		command = append(command, strconv.Itoa(t.runs), t.text)
	}
	printed, err := s.output(ctx, command...)
	parts := strings.Split(strings.TrimSpace(printed), "\n\n")
	if err != nil || len(parts) != len(tasks) {
		return nil, errors.Join(err, fmt.Errorf("the client printed %.500q", printed))
	}
	all := make([]measurement, len(tasks))
	for i, part := range parts {
		if _, err := fmt.Sscan(part, &all[i].seconds); err != nil {
			return nil, err
		}
		_, all[i].printed, _ = strings.Cut(part, "\n")
	}
	return all, nil
}

// console runs a script as the page does, and downloads the answer as CSV.
func (s *sweep) console(ctx context.Context, tasks []task) ([]measurement, error) {
	link, errLink := s.output(ctx, s.sengi, "serve", "--link")
	secret, errSecret := s.output(ctx, s.sengi, "serve", "--secret")
	if err := errors.Join(errLink, errSecret); err != nil {
		return nil, err
	}
	address, _, _ := strings.Cut(link, "/#")
	c := consoleClient{address, strings.TrimSpace(secret)}
	return repeat(tasks, func(t task) (measurement, error) {
		start := time.Now()
		table, err := c.run(ctx, t)
		_, rows, _ := strings.Cut(string(table), "\n")
		return measurement{time.Since(start).Seconds(), rows}, err
	})
}

type consoleClient struct{ address, secret string }

func (c consoleClient) run(ctx context.Context, t task) ([]byte, error) {
	var known struct {
		ID, State, Permit string
		Problem           any
	}
	learn := func(method, path string, body map[string]string) error {
		reply, err := c.call(ctx, method, path, body)
		if err != nil {
			return err
		}
		return json.Unmarshal(reply, &known)
	}
	err := learn(http.MethodPost, "/api/runs", map[string]string{"language": strings.ToLower(t.language), "script": t.printing()})
	for err == nil && (known.State == "" || known.State == "RUNNING") {
		err = learn(http.MethodGet, "/api/runs/"+known.ID, nil)
	}
	if err != nil || known.State != "SUCCEEDED" {
		return nil, errors.Join(err, fmt.Errorf("the run is %s: %v", known.State, known.Problem))
	}
	download := "/download/" + known.ID + "/0/csv"
	if err := learn(http.MethodPost, "/api/permit", map[string]string{"address": download}); err != nil {
		return nil, err
	}
	return c.call(ctx, http.MethodGet, download+"?permit="+known.Permit, nil)
}

func (c consoleClient) call(ctx context.Context, method, path string, body map[string]string) ([]byte, error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, c.address+path, bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.secret)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %s: %s", method, path, response.Status, reply)
	}
	return reply, err
}
