package examples

// All lists the examples. The first is the one to start with.
func All() []Example {
	return []Example{
		{
			Name: "clickstream", Summary: "Join visitors to their page views, in Pig and in Hive", generate: clickstream,
			WithoutShell: []string{"sengi pig top_pages.pig", "sengi hive -f top_pages.hql"},
		},

		{Name: "shop", Summary: "From web logs to a table of sales, with Flume, Sqoop, Pig, Hive and Oozie"},
		{Name: "tweets", Summary: "Each of Jaql's operators, on JSON"},
	}
}
