package settings

import "iter"

// Renamed pairs Hadoop 1's name for a property with today's.
func Renamed() iter.Seq2[string, string] {
	return func(yield func(old, current string) bool) {
		for i := range renamed {
			if !yield(renamed[i].old, renamed[i].current) {
				return
			}
		}
	}
}

// CurrentName gives today's name for a property, whichever it is called by.
func CurrentName(property string) string {
	for old, current := range Renamed() {
		if old == property {
			return current
		}
	}
	return property
}

// OldName gives Hadoop 1's name for a property, whichever it is called by.
func OldName(property string) string {
	for old, current := range Renamed() {
		if current == property {
			return old
		}
	}
	return property
}

var renamed = [...]struct{ old, current string }{
	{"mapred.reduce.tasks", "mapreduce.job.reduces"},
	{"mapred.map.tasks", "mapreduce.job.maps"},
	{"mapred.job.name", "mapreduce.job.name"},
	{"mapred.job.id", "mapreduce.job.id"},
	{"user.name", "mapreduce.job.user.name"},
	{"mapred.job.queue.name", "mapreduce.job.queuename"},
	{"mapred.job.tracker", "mapreduce.jobtracker.address"},
	{"mapred.input.dir", "mapreduce.input.fileinputformat.inputdir"},
	{"mapred.output.dir", "mapreduce.output.fileoutputformat.outputdir"},
	{"mapred.work.output.dir", "mapreduce.task.output.dir"},
	{"mapred.input.dir.recursive", "mapreduce.input.fileinputformat.input.dir.recursive"},
	{"mapred.input.pathFilter.class", "mapreduce.input.pathFilter.class"},
	{"mapred.min.split.size", "mapreduce.input.fileinputformat.split.minsize"},
	{"mapred.max.split.size", "mapreduce.input.fileinputformat.split.maxsize"},
	{"dfs.block.size", "dfs.blocksize"},
	{"mapred.line.input.format.linespermap", "mapreduce.input.lineinputformat.linespermap"},
	{"mapred.linerecordreader.maxlength", "mapreduce.input.linerecordreader.line.maxlength"},
	{"key.value.separator.in.input.line", "mapreduce.input.keyvaluelinerecordreader.key.value.separator"},
	{"mapred.output.compress", "mapreduce.output.fileoutputformat.compress"},
	{"mapred.output.compression.codec", "mapreduce.output.fileoutputformat.compress.codec"},
	{"mapred.output.compression.type", "mapreduce.output.fileoutputformat.compress.type"},
	{"mapred.textoutputformat.separator", "mapreduce.output.textoutputformat.separator"},
	{"mapred.output.key.comparator.class", "mapreduce.job.output.key.comparator.class"},
	{"mapred.output.value.groupfn.class", "mapreduce.job.output.group.comparator.class"},
	{"map.output.key.field.separator", "mapreduce.map.output.key.field.separator"},
	{"mapred.text.key.comparator.options", "mapreduce.partition.keycomparator.options"},
	{"mapred.text.key.partitioner.options", "mapreduce.partition.keypartitioner.options"},
	{"mapred.data.field.separator", "mapreduce.fieldsel.data.field.separator"},
	{"map.output.key.value.fields.spec", "mapreduce.fieldsel.map.output.key.value.fields.spec"},
	{"reduce.output.key.value.fields.spec", "mapreduce.fieldsel.reduce.output.key.value.fields.spec"},
	{"mapred.mapper.regex", "mapreduce.mapper.regex"},
	{"mapred.mapper.regex.group", "mapreduce.mapper.regexmapper..group"},
	{"mapred.task.timeout", "mapreduce.task.timeout"},
	{"mapred.map.max.attempts", "mapreduce.map.maxattempts"},
	{"mapred.reduce.max.attempts", "mapreduce.reduce.maxattempts"},
	{"mapred.cache.files", "mapreduce.job.cache.files"},
	{"mapred.cache.archives", "mapreduce.job.cache.archives"},
	{"mapred.map.child.env", "mapreduce.map.env"},
	{"mapred.reduce.child.env", "mapreduce.reduce.env"},
	{"mapred.tip.id", "mapreduce.task.id"},
	{"mapred.task.id", "mapreduce.task.attempt.id"},
	{"mapred.task.is.map", "mapreduce.task.ismap"},
	{"mapred.task.partition", "mapreduce.task.partition"},
	{"map.input.file", "mapreduce.map.input.file"},
	{"map.input.start", "mapreduce.map.input.start"},
	{"map.input.length", "mapreduce.map.input.length"},
	{"fs.default.name", "fs.defaultFS"},
}
