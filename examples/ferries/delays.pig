-- Piggybank is Pig's library of shared functions. sengi has these two built in, so the jar need not exist.
REGISTER piggybank.jar;
DEFINE Spreadsheet org.apache.pig.piggybank.storage.CSVExcelStorage(',', 'NO_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER');
DEFINE StartOfMonth org.apache.pig.piggybank.evaluation.datetime.truncate.ISOToMonth();

-- The routes have commas inside quotes, where PigStorage(',') would cut them in two.
crossings = LOAD 'sengi_ferries/crossings.csv' USING Spreadsheet AS (departure:chararray, route:chararray, delay:int);

-- A cancelled crossing has no delay. That is a null, which AVG leaves out.
means = FOREACH (GROUP crossings BY route) GENERATE group AS route, AVG(crossings.delay);
by_route = ORDER means BY route;
STORE by_route INTO 'sengi_ferries/by_route';

months = GROUP crossings BY SUBSTRING(StartOfMonth(departure), 0, 10);
by_month = FOREACH months GENERATE group, AVG(crossings.delay);
STORE by_month INTO 'sengi_ferries/by_month';
