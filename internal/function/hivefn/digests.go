package hivefn

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/md5"  //nolint:gosec // Scripts ask for it by name.
	"crypto/sha1" //nolint:gosec // Scripts ask for it by name.
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"hash/crc32"
	"slices"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

func digestFunctions() []function.Scalar {
	return []function.Scalar{
		internal("hive.md5", hexDigest(md5.New)), internal("hive.sha1", hexDigest(sha1.New)), internal("hive.sha2", newSHA2),
		internal("hive.crc32", total(func(data []byte) int64 { return int64(crc32.ChecksumIEEE(data)) })),
		internal("hive.aes_encrypt", withKey(encrypt)), internal("hive.aes_decrypt", withKey(decrypt)),
		volatile(internal("hive.uuid", rowwise(func(_ []*vector.Vector, row int, out *vector.Vector) error {
			out.SetAppended(row, javalike.AppendRandomUUID(out.Data()))
			return nil
		}))),
	}
}

func hexDigest(start func() hash.Hash) maker {
	return func(function.Call) (function.Kernel, error) { return function.Digest(start(), hex.AppendEncode), nil }
}

// newSHA2 takes the size as an Int32 literal, and gives null for one that Java lacks.
func newSHA2(call function.Call) (function.Kernel, error) {
	size, _ := call.Literals[1].(int32)
	if start, ok := map[int32]func() hash.Hash{0: sha256.New, 1: sha1.New, 224: sha256.New224, 256: sha256.New, 384: sha512.New384, 512: sha512.New}[size]; ok {
		return hexDigest(start)(call)
	}
	return function.Map1(func([]byte) ([]byte, bool) { return nil, false }), nil
}

// withKey makes a kernel of Java's cipher "AES", which is ECB with PKCS #5 padding. A key of the wrong length gives null.
func withKey(body func(key cipher.Block, dst, data []byte) ([]byte, bool)) maker {
	return func(function.Call) (function.Kernel, error) {
		keys := function.Compiler[cipher.Block]{Compile: func(key string) (cipher.Block, error) { return aes.NewCipher([]byte(key)) }}
		var result []byte
		return function.Map2(func(data, secret []byte) (_ []byte, ok bool) {
			if key, err := keys.Of(secret); err == nil {
				result, ok = body(key, result[:0], data)
			}
			return result, ok
		}), nil
	}
}

func encrypt(key cipher.Block, dst, data []byte) ([]byte, bool) {
	dst = append(dst, data...)
	for range aes.BlockSize - len(data)%aes.BlockSize {
		dst = append(dst, byte(aes.BlockSize-len(data)%aes.BlockSize))
	}
	for block := range slices.Chunk(dst, aes.BlockSize) {
		key.Encrypt(block, block)
	}
	return dst, true
}

func decrypt(key cipher.Block, dst, data []byte) ([]byte, bool) {
	if len(data) == 0 || len(data)%aes.BlockSize != 0 {
		return dst, len(data) == 0
	}
	dst = append(dst, data...)
	for block := range slices.Chunk(dst, aes.BlockSize) {
		key.Decrypt(block, block)
	}
	count := int(dst[len(dst)-1])
	if count == 0 || count > aes.BlockSize || bytes.Count(dst[len(dst)-count:], dst[len(dst)-1:]) != count {
		return dst, false
	}
	return dst[:len(dst)-count], true
}
