package datafu

import (
	"crypto/md5"  //nolint:gosec // The function is named for it.
	"crypto/sha1" //nolint:gosec // Likewise.
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

func otherBuiltins() []*pigfn.Builtin {
	const sees = pigfn.SeesNulls
	return []*pigfn.Builtin{
		pigfn.Declare("util.Coalesce", "any... -> their type", "The first argument that is not null.", "Coalesce((int)null, 2) => 2", nil).Constructed("['lazy' to mix types of numbers]", ""),
		pigfn.Declare("util.InUDF util.In", "any, any... -> boolean", "Tests whether the first argument equals another, type and all.", "InUDF(2, 1, 2) => true", pigfn.Boxed(func(args []any) (any, error) {
			return args[0] != nil && slices.ContainsFunc(args[1:], func(other any) bool { return pigfn.Compare(args[0], other) == 0 }), nil
		})).With(sees),
		pigfn.Declare("util.AssertUDF util.Assert", "int, any? -> boolean", "True, or for 0 stops the job with a message.", "AssertUDF(1, 'no') => true",
			pigfn.Boxed(func(args []any) (any, error) {
				if args[0].(int32) == 0 {
					return nil, diag.New(diag.BadData, "Assertion violated: %s", pigfn.Print(pigfn.At(args, 1)))
				}
				return true, nil
			})).With(sees | pigfn.Fallible),
		pigfn.Declare("util.BoolToInt", "boolean -> int", "1 for true, else 0.", "BoolToInt(true) => 1", pigfn.Boxed(func(args []any) (any, error) { return args[0] == true, nil })).With(sees),
		pigfn.Declare("util.IntToBool", "int -> boolean", "False for 0 and null.", "IntToBool(2) => true",
			pigfn.Boxed(func(args []any) (any, error) { return args[0] != nil && args[0] != int32(0), nil })).With(sees),
		pigfn.Declare("util.TransposeTupleToBag", "any... -> bag", "A bag of the arguments' names and values.", "TransposeTupleToBag(group) => {(group,all)}", newTranspose).
			Shaped(func(s *site) (field, error) {
				if slices.ContainsFunc(s.Fields, func(f field) bool { return !f.Layout.Equal(s.Fields[0].Layout) }) {
					return field{}, diag.Errorf("TransposeTupleToBag's arguments must have one type")
				}
				return bagOf(pigfn.ParseField("key:chararray"), s.Fields[0].Named("value")), nil
			}).With(sees),
		pigfn.Declare("util.SelectStringFieldByName", "chararray, any... -> chararray", "The argument whose name is the first argument.",
			"SelectStringFieldByName('group', group) => all", newSelect).With(sees | pigfn.Contextual | pigfn.Fallible),
		pigfn.Declare("util.Base64Encode", "chararray -> chararray", "Encodes text in Base64.", "Base64Encode('ab') => YWI=", pigfn.Plain(function.Always(function.Format(base64.StdEncoding.AppendEncode)))),
		pigfn.Declare("util.Base64Decode", "chararray -> chararray", "Decodes Base64, skipping other characters.", "Base64Decode('YWI=') => ab", pigfn.Boxed(decodeBase64)),
		pigfn.Declare("hash.MD5", "chararray -> chararray", "The MD5 digest.", "MD5('a') => 0cc175b9c0f1b6a831c399e269772661", func(s *site) (function.Kernel, error) {
			encoding, err := s.Option(0, "hex", "base64")
			if encoding == "base64" {
				return function.Digest(md5.New(), base64.StdEncoding.AppendEncode), err //nolint:gosec // See the import.
			}
			return function.Digest(md5.New(), hex.AppendEncode), err //nolint:gosec // See the import.
		}).Constructed("['hex' or 'base64']", ""),
		pigfn.Declare("hash.SHA", "chararray -> chararray", "A SHA digest, in hexadecimal.", "SHA('a') => 86f7e437faa5a7fce15d1ddcb9eaeaea377667b8", func(s *site) (function.Kernel, error) {
			size, err := s.Option(0, "256", "1", "384", "512")
			if err != nil {
				return nil, err
			}
			return function.Digest(map[string]func() hash.Hash{"1": sha1.New, "256": sha256.New, "384": sha512.New384, "512": sha512.New}[size](), hex.AppendEncode), nil
		}).Constructed("['256', '1', '384' or '512']", "'1'"),
		pigfn.Declare("geo.HaversineDistInMiles", "double, double, double, double -> dist:double", "The distance between two latitudes and longitudes.",
			"HaversineDistInMiles(0.0, 0.0, 0.0, 1.0) => 69.09322176332552", pigfn.Rowwise(haversine)),
		pigfn.Declare("urls.URLInfo", "chararray -> @:(domain:chararray,host:chararray,protocol:chararray,path:chararray,port:int,queryParams:map[any])", "The parts of a URL, or null.",
			"URLInfo('http://www.example.org:81/a?k=v') => (example.org,www.example.org,http,/a,81,[k#v])", pigfn.Boxed(urlInfo)),
		pigfn.Declare("sampling.SampleByKey", "any... -> boolean", "Keeps a fraction of keys, the same ones every time.", "SampleByKey('a') => true", newSampleByKey).
			Constructed("the fraction, a salt", "'0.9', 'salt'"),
		pigfn.Declare("random.RandInt", "int, int -> rand:int", "A random number from the first to the second.", "RandInt(3, 3) => 3", pigfn.Boxed(func(args []any) (any, error) {
			low, high := int64(args[0].(int32)), int64(args[1].(int32))
			if low > high {
				return nil, diag.New(diag.BadData, "RandInt's first argument is above its second")
			}
			return low + rand.Int64N(high-low+1), nil
		})).With(pigfn.Volatile | pigfn.Fallible),
		pigfn.Declare("random.RandomUUID", "-> uuid:chararray", "A random UUID.", "SIZE(RandomUUID()) => 36",
			pigfn.Boxed(func([]any) (any, error) { return uuid.NewString(), nil })).With(pigfn.Volatile),
	}
}

func newTranspose(s *site) (function.Kernel, error) {
	return s.Boxed(func(args []any) (any, error) {
		results := make(bag, len(args))
		for i, value := range args {
			if results[i] = (tuple{nil, value}); s.Fields[i].Name != "" {
				results[i] = tuple{s.Fields[i].Name, value}
			}
		}
		return results, nil
	}), nil
}

func newSelect(s *site) (function.Kernel, error) {
	return s.Boxed(func(args []any) (any, error) {
		return pigfn.At(args[1:], slices.IndexFunc(s.Fields[1:], func(f field) bool { return f.Name == args[0] })), nil
	}), nil
}

func decodeBase64(args []any) (any, error) {
	digits := slices.DeleteFunc([]byte(args[0].(string)), func(c byte) bool { return (c|0x20)-'a' >= 26 && c-'0' >= 10 && strings.IndexByte("+/=", c) < 0 })
	// Like JAXB, this keeps what comes before a group that is not whole.
	text, _ := base64.StdEncoding.AppendDecode(nil, digits[:len(digits)/4*4])
	return text, nil
}

func haversine(_ function.Context, args []*vector.Vector, row int, out *vector.Vector) error {
	const earthRadius = 3958.75
	at := func(i int) float64 { return vector.Cells[float64](args[i])[row] }
	north, east := javalike.Sin(javalike.ToRadians(at(2)-at(0))/2), javalike.Sin(javalike.ToRadians(at(3)-at(1))/2)
	a := float64(north*north) + float64(javalike.Cos(javalike.ToRadians(at(0)))*javalike.Cos(javalike.ToRadians(at(2)))*east*east)
	vector.Cells[float64](out)[row] = earthRadius * (2 * javalike.Atan2(math.Sqrt(a), math.Sqrt(1-a)))
	return nil
}

func urlInfo(args []any) (any, error) {
	u, ok := javalike.ParseURL(args[0].(string))
	if !ok {
		return nil, nil
	}
	info := tuple{nil, u.Host, u.Protocol, u.Path, nil, nil}
	if labels := strings.Split(u.Host, "."); len(labels) > 1 && !slices.Contains(labels[len(labels)-2:], "") {
		info[0] = strings.Join(labels[len(labels)-2:], ".")
	}
	if u.Port != -1 {
		info[4] = int32(u.Port)
	}
	var parameters pigfn.Map
	for parameter := range strings.SplitSeq(u.Query, "&") {
		parts := strings.Split(strings.TrimRight(parameter, "="), "=")
		if len(parts) == 2 && !slices.ContainsFunc(parameters, func(entry vector.Entry) bool { return entry.Key == parts[0] }) {
			parameters = append(parameters, vector.Entry{Key: parts[0], Value: parts[1]})
		}
	}
	if u.HasQuery {
		info[5] = parameters
	}
	return info, nil
}

func newSampleByKey(s *site) (function.Kernel, error) {
	fraction, ok := javalike.ParseDouble([]byte(s.Options[0]))
	if !ok || len(s.Options) != 2 {
		// With no salt, DataFu's sample depends on a counter inside Pig's parser.
		return nil, diag.Errorf("SampleByKey needs a fraction and a salt").WithHint("Write SampleByKey('0.1', 'any text').")
	}
	salt := binary.BigEndian.AppendUint32(nil, uint32(javalike.HashString([]byte(s.Options[1]))))
	return s.Boxed(func(args []any) (any, error) {
		var key int32
		for _, value := range args {
			key = 31*key + pigfn.HashCode(value)
		}
		sum := sha1.Sum(binary.BigEndian.AppendUint32(salt, uint32(key))) //nolint:gosec // See the import.
		return (float64(int32(binary.BigEndian.Uint32(sum[:])))/math.MaxInt32+1)/2 <= fraction, nil
	}), nil
}
