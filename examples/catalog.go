package examples

// All lists the examples. The first is the one to start with.
func All() []Example {
	return []Example{
		{
			Name: "clickstream", Summary: "Join visitors to their page views, in Pig and in Hive", generate: clickstream,
			WithoutShell: []string{"sengi pig top_pages.pig", "sengi hive -f top_pages.hql"},
		},
		{
			Name: "wordcount", Summary: "Count the words of a text, in Pig and in Hive", generate: logbook,
			WithoutShell: []string{"sengi pig words.pig", "sengi hive -f words.hql"},
		},
		{Name: "wordcount-python", Summary: "Count words with a mapper and a reducer in Python 2 or 3", Needs: "Python", generate: logbook},
		{Name: "wordcount-r", Summary: "Count words with a mapper and a reducer in R", Needs: "R", generate: logbook},
		{Name: "wordcount-java", Summary: "Compile a MapReduce job, and run its jar", Needs: "Java", SetUp: "sengi java setup hadoop", generate: logbook},
		{Name: "sensors", Summary: "Collect a program's output with Flume, and query it with Hive", generate: sensors},
		{Name: "lighthouses", Summary: "Load, read, change and drop a table in HBase's shell", generate: lighthouses},
		{Name: "lighthouses-java", Summary: "The same through HBase's Java client", Needs: "Java", SetUp: "sengi java setup hbase", generate: lighthouses},
		{Name: "orchard", Summary: "Move rows between files, Hive and SQLite or your own database, with Sqoop", generate: orchard},
		{Name: "recommend", Summary: "Recommend board games from ratings, with Mahout", generate: gameRatings},
		{Name: "topics", Summary: "Group texts by subject, with Mahout's k-means", generate: leaflets},
		{Name: "spam", Summary: "Tell junk from real messages, with Mahout's naive Bayes", generate: messages},

		{Name: "shop", Summary: "From web logs to a table of sales, with Flume, Sqoop, Pig, Hive and Oozie"},
		{Name: "tweets", Summary: "Each of Jaql's operators, on JSON"},

		{Name: "rivers", Summary: "HDFS's file commands, and a MapReduce job with a combiner", generate: rivers},
		{Name: "members", Summary: "Hadoop 1's commands, and sessions in Grunt and the Hive shell", generate: members},
		{Name: "members-java", Summary: "Compile and run a jar written for Hadoop 1", Needs: "Java", SetUp: "sengi java setup hadoop", generate: members},
		{
			Name: "members-report", Summary: "A report that reads Hive over JDBC", Needs: "Java", generate: members,
			SetUp: "mvn dependency:copy -Dartifact=org.apache.hive:hive-jdbc:3.1.3:jar:standalone -DoutputDirectory=lib",
		},
		{Name: "ferries", Summary: "Averages, in Pig with Piggybank and in Streaming", Needs: "Python", generate: ferries},
		{Name: "playlists", Summary: "From Avro through Pig to Voldemort, served as JSON", Needs: "curl", generate: playlists},
		{Name: "greenhouse", Summary: "MLlib's regression, decision tree and recommender", generate: greenhouse},
		{Name: "photos", Summary: "Bundle images with HIPI, query them in Pig, and find copies", generate: photos},
		{Name: "wells", Summary: "Index, search and join shapes, with SpatialHadoop and Pigeon", generate: wells},
		{Name: "chores", Summary: "Share work between processes through ZooKeeper", generate: chores},
		{Name: "recipes", Summary: "Index JSON, and search it in Lucene's syntax", generate: recipes},
	}
}
