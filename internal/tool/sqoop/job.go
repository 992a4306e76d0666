package sqoop

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/secret"
	"github.com/sengi-project/sengi/internal/storage"
)

func (r *run) job() error {
	if r.has("meta-connect") {
		r.warnf("--meta-connect has no effect: saved jobs are kept in SENGI_HOME")
	}
	switch {
	case r.has("create"):
		return r.createJob(r.get("create"))
	case r.has("exec"):
		return r.withJob(r.get("exec"), r.execJob)
	case r.has("show"):
		return r.withJob(r.get("show"), r.showJob)
	case r.has("delete"):
		return r.withState(func(db *sql.DB) error {
			_, err := db.ExecContext(r.ctx, "DELETE FROM sqoop_jobs WHERE name = ?", r.get("delete"))
			return err
		})
	case r.has("seed"):
		return r.seedJobs()
	}
	names, err := r.jobNames()
	if err == nil {
		_, err = fmt.Fprintln(r.Stdout, strings.Join(append([]string{"Available jobs:"}, names...), "\n  "))
	}
	return err
}

func (r *run) jobNames() (names []string, err error) {
	err = r.withState(func(db *sql.DB) error {
		var list []byte
		if err := db.QueryRowContext(r.ctx, "SELECT json_group_array(name ORDER BY name) FROM sqoop_jobs").Scan(&list); err != nil {
			return err
		}
		return json.Unmarshal(list, &names)
	})
	return names, err
}

func (r *run) createJob(name string) error {
	saved, err := parseCommand(r.Extra[0], r.Extra[1:])
	if err == nil {
		err = saved.check()
	}
	if err != nil {
		return err
	}
	saved.Properties = overlaid(r.ownProperties, saved.Properties)
	if r.isOn(recordPassword) || saved.isOn(recordPassword) {
		if saved.has("P") {
			delete(saved.Options, "P")
			saved.Options["password"], err = r.AskPassword()
		}
	} else if saved.has("password") || saved.has("username") && !saved.has("password-file") && !strings.Contains(strings.ToLower(saved.get("connect")), "password=") {
		delete(saved.Options, "password")
		saved.Options["P"] = ""
	}
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(saved)
	if err != nil {
		return err
	}
	return r.withState(func(db *sql.DB) error {
		result, err := db.ExecContext(r.ctx, "INSERT INTO sqoop_jobs VALUES (?, ?, ?) ON CONFLICT DO NOTHING", name, uuid.NewString(), encoded)
		if err != nil {
			return err
		}
		if added, _ := result.RowsAffected(); added == 0 {
			return diag.Errorf("Cannot create job %s: it already exists", name).WithHint("Run it with --exec, or remove it with --delete.")
		}
		return nil
	})
}

func overlaid(under, over map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, under)
	maps.Copy(all, over)
	return all
}

// savedJob has its last value among its options.
type savedJob struct {
	command
	name, receipt string
}

// withJob holds a job's lock, so that two runs never import the same new rows.
func (r *run) withJob(name string, use func(*savedJob) error) error {
	unlock, err := r.Storage.Lock(r.ctx, "sqoop job "+name, storage.Exclusive)
	if err != nil {
		return err
	}
	defer unlock()
	job := &savedJob{name: name}
	var encoded []byte
	err = r.withState(func(db *sql.DB) error {
		return db.QueryRowContext(r.ctx, "SELECT 'sqoop-' || id, command FROM sqoop_jobs WHERE name = ?", name).Scan(&job.receipt, &encoded)
	})
	if errors.Is(err, sql.ErrNoRows) {
		names, _ := r.jobNames()
		return suggest(diag.Errorf("No such job: %s", name), "", name, names, "sqoop job --list shows the saved jobs.")
	}
	if err == nil {
		err = json.Unmarshal(encoded, &job.command)
	}
	if err != nil {
		return err
	}
	last, found, err := r.Storage.Receipt(job.receipt)
	if err != nil {
		return err
	}
	if found {
		job.Options["last-value"] = last
	}
	return use(job)
}

// execJob lets the arguments after "--" replace the saved ones for this run.
func (r *run) execJob(job *savedJob) error {
	given, err := parseCommand(job.Tool, r.Extra)
	if err != nil {
		return err
	}
	if given.has("password") || given.has("password-file") || given.has("P") {
		maps.DeleteFunc(job.Options, func(option, _ string) bool { return option == "P" || strings.HasPrefix(option, "password") })
	}
	job.Options, job.Properties = overlaid(job.Options, given.Options), overlaid(overlaid(job.Properties, r.ownProperties), given.Properties)
	job.Extra = append(job.Extra, given.Extra...)
	return (&run{Host: r.Host, command: &job.command, ctx: r.ctx, receipt: job.receipt}).start()
}

// showJob prints the options under the names that Sqoop stores them by, where scripts look for those.
func (r *run) showJob(job *savedJob) error {
	stored := map[string]string{
		"connect": "db.connect.string", "username": "db.username", "table": "db.table", "query": "db.query", "columns": "db.column.list",
		"where": "db.where.clause", "split-by": "db.split.column", "password-file": "db.password.file", "P": "db.require.password",
		"target-dir": "hdfs.target.dir", "warehouse-dir": "hdfs.warehouse.dir", "append": "hdfs.append.dir", "export-dir": "export.source.dir",
		"num-mappers": "mapreduce.num.mappers", "incremental": "incremental.mode", "check-column": "incremental.col", "last-value": lastValueProperty,
		"merge-key": "merge.key.col", "hive-import": "hive.import", "hive-table": "hive.table.name", "update-key": "export.update.col",
	}
	chosen, err := findTool(job.Tool)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("Job: %s\nTool: %s\nOptions:\n%s\n", job.name, job.Tool, strings.Repeat("-", 28))
	for _, option := range slices.Sorted(maps.Keys(job.Options)) {
		value := job.get(option)
		switch {
		case option == "password":
			continue
		case option == "connect":
			value = secret.Hide(value)
		case option == "incremental":
			value = map[string]string{"append": "AppendRows", "lastmodified": "DateLastModified"}[value]
		case slices.Contains(strings.Fields(chosen.options), option):
			value = "true"
		}
		text += cmp.Or(stored[option], option) + " = " + value + "\n"
	}
	_, err = fmt.Fprint(r.Stdout, text)
	return err
}

const lastValueProperty, recordPassword = "incremental.last.value", "sqoop.metastore.client.record.password"

// lastValuesIn reads, by job, what the original's `job --show` printed, or the script of its HSQLDB metastore.
func lastValuesIn(text string) map[string]string {
	values, job := map[string]string{}, ""
	row := regexp.MustCompile(`^INSERT INTO SQOOP_SESSIONS VALUES\('(.*)','` + lastValueProperty + `','(.*)','SqoopOptions'\)$`)
	for line := range strings.FieldsFuncSeq(text, func(c rune) bool { return c == '\n' || c == '\r' }) {
		line = strings.TrimSpace(line)
		if name, found := strings.CutPrefix(line, "Job: "); found {
			job = name
		} else if value, found := strings.CutPrefix(line, lastValueProperty+" = "); found && job != "" {
			values[job] = value
		} else if found := row.FindStringSubmatch(line); found != nil {
			values[javaLiteral(strings.ReplaceAll(found[1], "''", "'"))] = strings.ReplaceAll(found[2], "''", "'")
		}
	}
	return values
}

// seedJobs gives saved jobs the last values that they had in another installation.
func (r *run) seedJobs() error {
	file, err := r.ReadFile(r.get("seed"))
	if err != nil {
		return err
	}
	values := lastValuesIn(file.Text)
	names, err := r.jobNames()
	if err != nil {
		return err
	}
	seeded := 0
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(names, name) {
			r.warnf("there is no job %s here to take the last value %s", name, values[name])
			continue
		}
		if err := r.withJob(name, func(job *savedJob) error { return r.Storage.SetReceipt(job.receipt, values[name]) }); err != nil {
			return err
		}
		r.say("The last value of %s is now %s.", name, values[name])
		seeded++
	}
	if seeded == 0 {
		return diag.Errorf("the file has no last value for any saved job").At(diag.Position{File: file.Name}).
			WithHint("Create the jobs first. Then give the old ~/.sqoop/metastore.db.script, or what `sqoop job --show` printed there.")
	}
	return nil
}
