package kafka

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/sengi-project/sengi/internal/stoppable"
	"github.com/sengi-project/sengi/internal/tool/flume/component"
)

// Sources lists the Kafka source.
func Sources() []component.Kind[component.Source] {
	return []component.Kind[component.Source]{{Names: []string{"org.apache.flume.source.kafka.KafkaSource", "kafka"}, New: newSource}}
}

// Sinks lists the Kafka sink.
func Sinks() []component.Kind[component.Sink] {
	return []component.Kind[component.Sink]{{Names: []string{"org.apache.flume.sink.kafka.KafkaSink", "kafka"}, New: newSink}}
}

type source struct {
	*consumer
	topics      []kgo.Opt
	topicHeader string
	batchSize   int
}

func newSource(c *component.Config) component.Source {
	c.Tuning("batchDurationMillis backoffSleepIncrement maxBackoffSleep kafka.topics topic")
	s := &source{consumer: newConsumer(c, c.Bool("useFlumeEventFormat", false), "latest", "earliest"), batchSize: c.Int("batchSize", 1000, 1)}
	if header := c.String("topicHeader", "topic"); c.Bool("setTopicHeader", true) {
		s.topicHeader = header
	}
	if pattern, ok := c.Lookup("kafka.topics.regex"); ok {
		_, err := regexp.Compile(pattern)
		c.Fail("kafka.topics.regex", err)
		s.topics = []kgo.Opt{kgo.ConsumeRegex(), kgo.ConsumeTopics("^(?:" + pattern + ")$")}
	} else {
		s.topics = []kgo.Opt{kgo.ConsumeTopics(strings.FieldsFunc(c.Required("kafka.topics", "topic"), isSeparator)...)}
	}
	return s
}

func (s *source) Open(ctx context.Context, out component.Output) (func(), error) {
	return func() {
		defer s.client.Close()
		for ctx.Err() == nil {
			records := s.poll(ctx, min(s.batchSize, out.Most()))
			// A batch that cannot be delivered holds up the rest, since a later commit would pass over it.
			for backoff := (component.Backoff{}); len(records) > 0; {
				err := s.deliver(ctx, records, out)
				if err == nil {
					s.log.Error(s.commit(records))
					break
				} else if ctx.Err() != nil {
					return
				}
				s.log.Error(err)
				stoppable.Sleep(ctx, backoff.Next())
			}
		}
	}, s.open(s.topics...)
}

func (s *source) deliver(ctx context.Context, records []*kgo.Record, out component.Output) (err error) {
	events, now := make([]component.Event, len(records)), strconv.FormatInt(time.Now().UnixMilli(), 10)
	for i, record := range records {
		if events[i], err = s.event(record); err != nil {
			return err
		}
		headers := append(make(component.Headers, 0, len(events[i].Headers)+4), events[i].Headers...)
		for _, header := range [...]component.Header{
			{Key: "timestamp", Value: now}, {Key: s.topicHeader, Value: record.Topic},
			{Key: "partition", Value: strconv.Itoa(int(record.Partition))}, {Key: "offset", Value: strconv.FormatInt(record.Offset, 10)},
		} {
			if _, has := headers.Get(header.Key); !has && header.Key != "" {
				headers = append(headers, header)
			}
		}
		events[i].Headers = headers
	}
	return out.Push(ctx, events, "")
}

type sink struct {
	*producer
	batchSize int
	topicOf   func(component.Headers) (string, error)
}

func newSink(c *component.Config) component.Sink {
	s := &sink{producer: newProducer(c, "1", c.Bool("useFlumeEventFormat", false)), batchSize: c.Int("flumeBatchSize", c.Int("batchSize", 100, 1), 1)}
	topic, _ := c.Lookup("kafka.topic", "topic")
	topic = cmp.Or(topic, "default-flume-topic")
	header, overrides, template := c.String("topicHeader", "topic"), c.Bool("allowTopicOverride", true), c.Template("kafka.topic", topic, c, "second")
	s.topicOf = func(headers component.Headers) (string, error) {
		if !overrides {
			return topic, nil
		} else if named, ok := headers.Get(header); ok {
			return named, nil
		}
		expanded, err := template.Append(nil, headers, time.Now())
		return string(expanded), err
	}
	return s
}

func (s *sink) Demand() component.Demand                      { return component.Demand{Size: s.batchSize} }
func (s *sink) Open(context.Context, component.Channel) error { return s.open() }

func (s *sink) Write(ctx context.Context, batch *component.Batch) error {
	return s.send(ctx, batch.Events, s.topicOf)
}

func (s *sink) Close() error {
	s.client.Close()
	return nil
}
