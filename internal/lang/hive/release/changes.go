package release

// The differences, one to a line. The manual's table is made from this list.
var (
	CheckedParquet     = Change{"A Parquet integer that the column's type cannot hold", "Its low bits", "NULL"}
	OrderedORCMaps     = Change{"Order of the entries of a map from ORC, if its keys are strings or integers", "That of their hashes", "That of the file"}
	UpperCaseBooleans  = Change{"`concat(true, '')`", "`true`", "`TRUE`"}
	FlooredSeconds     = Change{"`unix_timestamp` of a timestamp with a fraction, before 1970", "Rounds up", "Rounds down"}
	ComparedLists      = Change{"Type in which `IN` and `BETWEEN` compare", "For `IN`, the common type, so a string with numbers is a string. For `BETWEEN`, one for each bound", "For `IN`, that of `=` with the first item. For `BETWEEN`, one for all three"}
	ZoneFreeFiles      = Change{"Times in binary files", "RCFile and LazyBinary count in the zone of `TZ`. Unless a file says otherwise, old days are Julian", "They count in UTC, and old days are Gregorian"}
	StrictDoubles      = Change{"Strict mode, for a `bigint` compared with a `double`", "Forbids it", "Allows it"}
	ZoneFreeTimes      = Change{"Zone in which a timestamp becomes a number: casts, arithmetic, `unix_timestamp`, `from_unixtime`", "That of `TZ`", "UTC"}
	ProlepticCalendar  = Change{"Calendar before 15 October 1582", "Julian", "Gregorian, though `year`, `month`, `day`, `date_format` and the functions of months still show Julian fields"}
	TimeParsing        = Change{"Strings as dates and timestamps", "Functions ignore what follows a date, and `hour` takes a bare time. A cast needs a year of four digits", "Only a space and more may follow a date. A month past 12 carries over, and a timestamp may have a `T` or a zone"}
	ZoneRules          = Change{"`to_utc_timestamp` of a time that clocks show twice; offsets before 1900", "The later instant; today's standard time", "The earlier instant; local mean time"}
	TrimmedIntegers    = Change{"`CAST(' 1 ' AS int)`", "NULL", "1"}
	FalseWords         = Change{"Strings that cast to false", "The empty one", "Also `false`, `off`, `no` and `0`, in any case"}
	CheckedSeconds     = Change{"A timestamp cast to an integer type that cannot hold it", "Wraps", "NULL"}
	CommonTypes        = Change{"Common type of two `char`s, or two `varchar`s, of different lengths; type of `1 + NULL`", "`string`; `double`", "The longer; `int`"}
	DecimalConstants   = Change{"A decimal column compared with a constant string or double", "Compared as doubles", "Compared as decimals"}
	UnquotedValues     = Change{"A value with a delimiter or a line end in Beeline's `csv2`, `tsv2` and `dsv`", "Stands between NUL bytes, without its line ends", "Is printed as it is"}
	ShellComments      = Change{"`--` in `SET`, `dfs` and other commands of the shell", "Starts a comment only at the start of a line", "Starts one anywhere outside quotes"}
	ShownDefaults      = Change{"Defaults that `SET` shows for tuning properties", "Hive 2.3's", "Hive 3.1's"}
	AggregatesFromSums = Change{"`avg` and the variances in a `GROUP BY`", "Each has its own formula", "Made of sums and counts, so that last digits differ, a decimal has more places, and text that is no number is counted"}
	Version            = Change{"`version()`", "`2.3.9 rsengi`", "`3.1.3 rsengi`"}
	NullArcs           = Change{"`asin` and `acos` past 1", "NaN", "Null"}
	MaskWithSHA        = Change{"`mask_hash`", "MD5", "SHA-256"}
	MaskedYears        = Change{"The year that `mask` gives a date", "Counted from 1900", "Counted from 0"}
	ReflectedTimes     = Change{"`getYear`, `getMonth` and `getDay` in `reflect2`", "Those of `java.sql.Timestamp`", "The year, month and day as they are written"}
	RangesOnTheClock   = Change{"`RANGE` frames over dates and timestamps", "Compare timestamps by whole seconds, also for `CURRENT ROW`, and count the hour that daylight saving adds", "Compare exactly, or for a distance by milliseconds, and ignore the zone"}
	BinarySketches     = Change{"The FM sketch that `compute_stats` gives", "A string", "A binary"}
	SampleOfOne        = Change{"`var_samp` and `stddev_samp` of one value", "0", "Null"}
	WideGroupingID     = Change{"Types of `GROUPING__ID` and `grouping`", "`int` and `tinyint`", "`bigint`"}
	TotalOfNoRows      = Change{"The grouping set `()` over no rows", "No row", "One row"}
	TypedValues        = Change{"Plain literals in `INSERT ... VALUES`", "Are cast from their text, so `1.50` stays `1.50` in a string", "Have types, as in a query"}
	LoadDealsRows      = Change{"`LOAD DATA` into a table with buckets, or from a folder of folders", "Takes the files as they are, and fails at a folder", "Reads the rows, and inserts them"}
	SampleByFileName   = Change{"Files that a sample of buckets reads", "The nth for the nth bucket", "All of a managed table's; an external table's by their names"}
	NamedDefault       = Change{"`key = '__HIVE_DEFAULT_PARTITION__'` in a filter that also calls a function on a key", "Finds no rows", "Finds the default partition"}
	WriteIDs           = Change{"`ROW__ID`", "`transactionid`, and the bucket's number", "`writeid`, and an encoded `bucketid`"}
	TransactionKind    = Change{"`transactional_properties` of a new transactional table", "Not set", "`default`"}
	MurmurBuckets      = Change{"Bucket hash of new tables", "Java's `hashCode`", "Murmur3, with `bucketing_version=2`"}
	ColumnStatistics   = Change{"Column statistics", "Gathered by `ANALYZE ... FOR COLUMNS`, with an FM sketch", "Also by `INSERT`, with HyperLogLog. `FOR COLUMNS` counts rows too"}
	AlterNestedTypes   = Change{"`ALTER TABLE` from one array, map or struct type to another", "Refused, as an incompatible change", "Allowed"}
	DescribeLayout     = Change{"`DESCRIBE` and `SHOW`", "A blank line under headings; a column's statistics in a row; `colelction.delim`", "No such line; statistics down the page; `SHOW COLUMNS` sorts; materialized views show rewriting as on"}
)
