// Package dbtest starts real database servers on loopback, for tests and benchmarks.
//
// The programs are looked for under $DATABASES, where `make peers` unpacks those that the system lacks, and then in the system.
package dbtest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sengi-project/sengi/internal/connector/jdbc"
	"github.com/sengi-project/sengi/internal/daemon/daemontest"
)

// Server is a running one, with its data in a temporary folder.
type Server struct {
	Product jdbc.Product
	Port    int
	// User may do anything. Password is made for this server.
	User, Password string

	dir, root string
	process   *exec.Cmd
	exited    chan struct{}
}

// Start runs a server, jdbc.MySQL for MariaDB or jdbc.PostgreSQL, until the test ends. It takes about two seconds.
func Start(t testing.TB, product jdbc.Product) *Server {
	t.Helper()
	server, err := Launch(product)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	return server
}

// Launch is Start for a caller that will Stop the server. Options are added to the server's command line.
func Launch(product jdbc.Product, options ...string) (s *Server, err error) {
	s = &Server{Product: product, Password: rand.Text(), root: os.Getenv("DATABASES")}
	if s.dir, err = os.MkdirTemp(sharedTempDir(), "dbtest"); err != nil {
		return nil, err
	}
	setUp, command := s.setUpMariaDB, s.mariaDB
	if product == jdbc.PostgreSQL {
		setUp, command = s.setUpPostgreSQL, s.postgreSQL
	}
	if err = setUp(); err == nil {
		// Another process may take the port between its choice and its use.
		for range 3 {
			if err = s.serve(command, options); err == nil {
				return s, nil
			}
		}
	}
	s.Stop()
	return nil, fmt.Errorf("cannot start %s, which `make peers` installs: %w", product, err)
}

// Stop ends the server and deletes its data.
func (s *Server) Stop() {
	if s.process != nil {
		// On this signal PostgreSQL ends its children too, and saves nothing.
		if s.Product != jdbc.PostgreSQL || s.process.Process.Signal(syscall.SIGQUIT) != nil {
			// A failure means that it has ended already.
			_ = s.process.Process.Kill()
		}
		<-s.exited
	}
	os.RemoveAll(s.dir)
}

// Command prepares one of the database's programs, such as psql.
func (s *Server) Command(name string, args ...string) *exec.Cmd {
	for _, root := range []string{s.root, "/"} {
		for _, folder := range []string{"usr/lib/postgresql/*/bin", "usr/sbin", "usr/bin"} {
			if found, _ := filepath.Glob(filepath.Join(root, folder, name)); root != "" && len(found) > 0 && !filepath.IsAbs(name) {
				name = found[len(found)-1]
			}
		}
	}
	command := exec.Command(name, args...)
	command.Dir, command.Env = s.dir, append(os.Environ(), "MYSQL_PWD="+s.Password, "PGPASSWORD="+s.Password, "TZ=UTC", "LC_ALL=C")
	if s.root != "" {
		libraries, _ := filepath.Glob(filepath.Join(s.root, "usr/lib/*-linux-*"))
		older, _ := filepath.Glob(filepath.Join(s.root, "lib/*-linux-*"))
		command.Env = append(command.Env, "LD_LIBRARY_PATH="+strings.Join(append(libraries, older...), ":"))
	}
	return command
}

func run(command *exec.Cmd) error {
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command.Path, err, output)
	}
	return nil
}

// mariaDBBase gives the options that every start of MariaDB needs.
func (s *Server) mariaDBBase() []string {
	options := []string{
		"--no-defaults", "--basedir=" + filepath.Dir(filepath.Dir(s.Command("mariadbd").Path)), "--datadir=" + filepath.Join(s.dir, "data"),
		"--tmpdir=" + s.dir, "--skip-name-resolve", "--innodb-log-file-size=8M", "--innodb-flush-method=nosync", "--innodb-use-native-aio=0",
	}
	if os.Geteuid() == 0 {
		options = append(options, "--user=root")
	}
	return options
}

func (s *Server) setUpMariaDB() error {
	s.User = "root"
	grants := fmt.Sprintf("ALTER USER root@'127.0.0.1' IDENTIFIED BY '%[1]s';\nALTER USER root@localhost IDENTIFIED BY '%[1]s';\n", s.Password)
	return errors.Join(
		os.WriteFile(filepath.Join(s.dir, "start.sql"), []byte(grants), 0o600),
		run(s.Command("mariadb-install-db", append(s.mariaDBBase(), "--force", "--auth-root-authentication-method=normal", "--skip-test-db")...)))
}

func (s *Server) mariaDB() *exec.Cmd {
	return s.Command("mariadbd", append(s.mariaDBBase(), "--bind-address=127.0.0.1", "--port="+strconv.Itoa(s.Port), "--socket=socket",
		"--character-set-server=utf8mb4", "--init-file="+filepath.Join(s.dir, "start.sql"))...)
}

func (s *Server) setUpPostgreSQL() error {
	s.User = "postgres"
	secret := filepath.Join(s.dir, "password")
	if err := errors.Join(os.WriteFile(secret, []byte(s.Password), 0o600), handOver(s.dir), handOver(secret)); err != nil {
		return err
	}
	if s.root != "" && os.Geteuid() == 0 && strings.HasPrefix(s.Command("postgres").Path, s.root) {
		// The cache may lie in a folder that only root can enter.
		copied := filepath.Join(s.dir, "programs")
		if err := run(exec.Command("cp", "-R", s.root+"/.", copied)); err != nil {
			return err
		}
		s.root = copied
	}
	return run(unprivileged(s.Command("initdb", "-D", "data", "-U", s.User, "-A", "scram-sha-256", "--pwfile", secret, "-E", "UTF8", "--locale=C", "--no-sync")))
}

func (s *Server) postgreSQL() *exec.Cmd {
	return unprivileged(s.Command("postgres", "-D", "data", "-h", "127.0.0.1", "-p", strconv.Itoa(s.Port), "-k", "", "-F", "-c", "jit=off"))
}

func (s *Server) serve(command func() *exec.Cmd, options []string) (err error) {
	if s.Port, err = daemontest.FreePort(); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	process, exited := command(), make(chan struct{})
	process.Args, process.Stdout, process.Stderr = append(process.Args, options...), log, log
	if err := startAsChild(process); err != nil {
		return err
	}
	s.process, s.exited = process, exited
	go func() {
		// The log says why.
		_ = process.Wait()
		close(exited)
	}()
	for deadline := time.After(3 * time.Minute); ; {
		// Only this server says so in this log, so no stranger on the port is ever sent anything.
		said, _ := os.ReadFile(log.Name())
		if strings.Contains(string(said), "ready to accept connections") || strings.Contains(string(said), "ready for connections") {
			return nil
		}
		select {
		case <-exited:
			said, _ = os.ReadFile(log.Name())
			return fmt.Errorf("it ended:\n%s", said)
		case <-deadline:
			// It may have ended meanwhile.
			_ = process.Process.Kill()
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// URL is the JDBC URL of a database, or of the server if that is empty.
func (s *Server) URL(database string) string {
	if s.Product == jdbc.MySQL {
		return fmt.Sprintf("jdbc:mysql://127.0.0.1:%d/%s", s.Port, database)
	}
	return fmt.Sprintf("jdbc:postgresql://127.0.0.1:%d/%s", s.Port, database)
}

// Client prepares the database's own client, which runs SQL from its standard input or from further arguments.
// It prints a row on each line, with tabs between the values and NULL for null.
func (s *Server) Client(database string, args ...string) *exec.Cmd {
	port := strconv.Itoa(s.Port)
	if s.Product == jdbc.MySQL {
		return s.Command("mariadb", append([]string{
			"--no-defaults", "-h127.0.0.1", "-P" + port, "-u" + s.User, "--default-character-set=utf8mb4", "-B", "-N", "--database=" + database,
		}, args...)...)
	}
	return s.Command("psql", append([]string{
		"-X", "-h127.0.0.1", "-p" + port, "-U" + s.User, "-qAt", "-F\t", "-Pnull=NULL", "-vON_ERROR_STOP=1", "--dbname=" + database,
	}, args...)...)
}

// Run gives what Client prints for some statements. The database may be empty, as for CREATE DATABASE.
func (s *Server) Run(database, statements string) (string, error) {
	var problems strings.Builder
	client := s.Client(database)
	client.Stdin, client.Stderr = strings.NewReader(statements), &problems
	output, err := client.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, problems.String())
	}
	return string(output), nil
}

// SQL is Run for a test, which a failure ends.
func (s *Server) SQL(t testing.TB, database, statements string) string {
	t.Helper()
	output, err := s.Run(database, statements)
	if err != nil {
		t.Fatal(err)
	}
	return output
}
