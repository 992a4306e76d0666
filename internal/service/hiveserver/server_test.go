package hiveserver

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sengi-project/sengi/internal/connector/thriftrpc"
	"github.com/sengi-project/sengi/internal/service/hiveserver/client"
	"github.com/sengi-project/sengi/internal/service/hiveserver/wire"
)

func TestValuesComeBackAsTheyWereWritten(t *testing.T) {
	f := start(t)
	noSASL := f.owner()
	noSASL.NoSASL = true
	for _, target := range []client.Target{f.owner(), f.overHTTP(f.owner()), noSASL} {
		u := f.connect(target)
		u.expect(`select true, -127Y, -32767S, -2147483647, 9223372036854775807L, cast(0.1 as float), 1e21, cast('NaN' as double), cast('-Infinity' as double)`,
			"true\t-127\t-32767\t-2147483647\t9223372036854775807\t0.1\t1.0E21\tNaN\t-Infinity")
		u.expect(`select '', 'a\\N\001;é\n', '\\N', cast(null as int), null, binary('x'), date '2020-02-29', timestamp '2020-01-02 03:04:05', array(1, 2), map('k', 1.5);`,
			"\ta\\N\x01;é\n\t\\N\tNULL\tNULL\tx\t2020-02-29\t2020-01-02 03:04:05\t[1,2]\t{\"k\":1.5}")
		u.expect("\ufeffselect 1 where false", "")
		u.expectFailure("select 1; select 2", "one statement at a time")
		u.expectFailure("describe `nothing`", "SemanticException [Error 10001]: Table not found nothing (state=42S02,code=10001)")
		u.expectFailure("!true", "a command of Hive's shells")
		u.expectFailure("dfs -cat /nothing", "No such file")
	}
}

func TestPagesOfAnySizeGiveEachRowOnce(t *testing.T) {
	const count = 30_000
	// The second has no room for pages, which all go to disk.
	for seed, memory := range []string{"1GB", "1MB"} {
		u := start(t, "SENGI_MEMORY="+memory).connectOwner()
		operation := u.begin("select n, if(n % 7 = 0, null, repeat('x', n % 40)) from "+numbers(count), 0).Operation
		random := rand.New(rand.NewPCG(1, uint64(seed)))
		for next, rewinds, more := 0, 3, true; more || next < count; {
			request := wire.FetchRequest{Operation: operation, MaxRows: 1 + random.Int64N(1<<random.IntN(14))}
			if rewinds > 0 && random.IntN(20) == 0 {
				request.Orientation, next, rewinds = wire.FetchFirst, 0, rewinds-1
			}
			fetched := ask[wire.FetchResponse[wire.RowSet]](u, "FetchResults", request)
			ns, texts := fetched.Rows.Columns[0].Ints, fetched.Rows.Columns[1].Strings
			if more = fetched.HasMore; len(ns.Values) != min(int(request.MaxRows), count-next) {
				t.Fatalf("at row %d, %d were asked for and %d came", next, request.MaxRows, len(ns.Values))
			}
			for i, n := range ns.Values {
				if isNull := texts.Nulls[i/8]>>(i%8)&1 == 1; int(n) != next || isNull != (n%7 == 0) || !isNull && len(texts.Values[i]) != next%40 {
					t.Fatalf("row %d is %d, %q, null %v", next, n, texts.Values[i], isNull)
				}
				next++
			}
		}
	}
}

func TestAStatementStopsAtACancelATimeOutOrAHangUp(t *testing.T) {
	f := start(t)
	holder, u := f.connectOwner(), f.connectOwner()
	holder.run("create table t as select n from "+numbers(100_000), "create table locked (n int)", "lock table locked exclusive")
	for _, endless := range []string{"select * from locked", "select count(*) from t a, t b where hash(a.n, b.n, rand()) = 1"} {
		running, queued := u.begin(endless, 0), u.begin("create table never (n int)", 0)
		if state := ask[wire.StateResponse](u, "GetOperationStatus", queued).State; state != wire.Pending {
			t.Errorf("behind %s: state %d", endless, state)
		}
		for _, operation := range []wire.OperationRequest{queued, running} {
			if ask[wire.Response](u, "CancelOperation", operation); u.outcome(operation) != wire.Cancelled {
				t.Errorf("%s was not cancelled", endless)
			}
		}
		u.expect("show tables 'never'", "")
	}
	if state := u.outcome(u.begin("select * from locked", 1)); state != wire.TimedOut {
		t.Errorf("after its time-out: state %d", state)
	}

	// A client goes in the middle of a call that waits, and its lock goes with it.
	conn, err := net.Dial("tcp", f.Binary.String())
	check(t, err)
	frames, err := thriftrpc.Negotiate(conn, thriftrpc.Plain("", f.Secret))
	check(t, err)
	calls := thriftrpc.NewClient(frames)
	var opened wire.Result[wire.OpenResponse]
	check(t, calls.Call(t.Context(), "OpenSession", wire.Arguments[wire.OpenRequest]{}, &opened))
	execute := func(statement string) error {
		request := wire.ExecuteRequest{Session: *opened.Response.Session, Statement: statement}
		return calls.Call(t.Context(), "ExecuteStatement", wire.Arguments[wire.ExecuteRequest]{Request: request}, new(struct{}))
	}
	check(t, execute("lock table t exclusive"))
	check(t, conn.SetReadDeadline(time.Now().Add(50*time.Millisecond)))
	if err := execute("select * from locked"); err == nil {
		t.Error("a locked table was read")
	}
	conn.Close()
	u.expect("select count(*) from t", "100000")
}

func TestFiftyClientsAtOnce(t *testing.T) {
	const count, clients = 150_000, 50
	f := start(t, "SENGI_MEMORY=64MB")
	owner := f.connectOwner()
	owner.run("create table t as select n, concat('key', n) k from "+numbers(count), "create table log (who int)")
	// This one never fetches.
	f.connectOwner().begin("select * from t", 0)
	var all errgroup.Group
	for i := range clients {
		target := f.owner()
		if i%3 == 0 {
			target = f.overHTTP(target)
		}
		u := f.connect(target)
		all.Go(func() error {
			kept := count / clients
			for _, step := range [][2]string{
				{fmt.Sprint("set hivevar:me=", i), ""},
				{"create temporary table mine as select ${me} who", ""},
				{"select count(distinct k), sum(n) from t where n % 50 = ${me}", fmt.Sprint(kept, "\t", kept*i+clients*kept*(kept-1)/2)},
				{"insert into log select who from mine", ""},
				{"select who from mine", fmt.Sprint(i)},
			} {
				if got, err := u.try(step[0]); err != nil || got != step[1] {
					return fmt.Errorf("client %d: %s: got %q, want %q: %w", i, step[0], got, step[1], err)
				}
			}
			if _, err := u.try("select assert_true(n < 1000) from t"); err == nil {
				return errors.New("a false assertion passed")
			}
			return nil
		})
	}
	check(t, all.Wait())
	owner.expect("select count(*), count(distinct who) from log", "50\t50")
	owner.run("insert overwrite table t select 1, 'one'")
}

func TestAFailureAfterTheFirstRowsReachesTheClient(t *testing.T) {
	u := start(t).connectOwner()
	u.expectFailure("select n, space(100), assert_true(n < 90000) from "+numbers(100_000), "assert")
}

func TestWhatIsIdleIsClosed(t *testing.T) {
	f := start(t, "SENGI_HIVESERVER_IDLE=1s")
	idle := f.connect(f.overHTTP(f.owner()))
	idle.run("create table t (n int)", "lock table t exclusive")
	// This waits for the lock, and is kept meanwhile.
	f.connectOwner().expect("select count(*) from t", "0")
	idle.expectFailure("select 1", "Invalid SessionHandle")
}

func TestASessionHasItsOwnSettingsAndLog(t *testing.T) {
	f := start(t)
	f.connectOwner().run("create database shop")
	target, dir := f.owner(), t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "rows"), []byte("1\nx\n"), 0o666))
	target.Configuration = map[string]string{"use:database": "shop", "set:hivevar:a": "1", "set:hiveconf:b": "2", "c": "3", wire.WorkingDirectory: dir}
	u := f.connect(target)
	u.expect("select current_database(), current_user(), ${a}, ${hiveconf:b}, ${hiveconf:c}", "shop\talice\t1\t2\t3")
	overlaid := ask[wire.Response](u, "ExecuteStatement", wire.ExecuteRequest{Session: u.Session(), Statement: "set b", Overlay: map[string]string{"b": "9"}})
	fetched := ask[wire.FetchResponse[wire.RowSet]](u, "FetchResults", wire.FetchRequest{Operation: *overlaid.Operation, MaxRows: 9})
	if got := fetched.Rows.Columns[0].Strings.Values; !slices.Equal(got, []string{"b=9"}) {
		t.Errorf("under an overlay: %q", got)
	}
	u.expect("set b", "b=2")
	u.run("create table t (n int)", "load data local inpath 'rows' into table t")
	var log string
	check(t, u.Execute(t.Context(), "select n from t", new(client.Lines), func(line string) { log += line + "\n" }))
	if !strings.Contains(log, "warning") || !strings.Contains(log, "Completed executing") {
		t.Errorf("the log of a scan of dirty data:\n%s", log)
	}
	target.Configuration = map[string]string{"use:database": "missing"}
	if _, err := client.Connect(t.Context(), target); err == nil {
		t.Error("a session started in a database that does not exist")
	}
}

func TestTheFirstProtocolIsRefusedWithTheURL(t *testing.T) {
	f := start(t)
	conn, err := net.Dial("tcp", f.Binary.String())
	check(t, err)
	defer conn.Close()
	err = thriftrpc.NewClient(conn).Call(t.Context(), "execute", wire.Arguments[string]{Request: "show tables"}, new(struct{}))
	url := "jdbc:hive2://" + f.Binary.String() + "/default"
	if !thriftrpc.IsUnknownMethod(err) || !strings.Contains(err.Error(), url) {
		t.Errorf("the client got %v", err)
	}
	if log := f.log(); !strings.Contains(log, "first HiveServer (jdbc:hive://). Use the driver org.apache.hive.jdbc.HiveDriver and the URL "+url) || strings.Contains(log, f.Secret) {
		t.Errorf("the log:\n%s", log)
	}
}

func TestAClientThatIsInterruptedCancels(t *testing.T) {
	f := start(t)
	holder, u := f.connectOwner(), f.connectOwner()
	holder.run("create table t (n int)", "lock table t exclusive")
	ctx, cancel := context.WithCancel(t.Context())
	if err := u.Execute(ctx, "insert into t values (1)", nil, func(string) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	u.expect("select 1", "1")
	holder.run("unlock table t")
	u.expect("select count(*) from t", "0")
}

func BenchmarkSmallQuery(b *testing.B) {
	u := start(b).connectOwner()
	u.run("create table t as select n from " + numbers(100))
	for b.Loop() {
		u.expect("select count(*) from t where n < 10", "10")
	}
}
