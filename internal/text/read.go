package text

import "io"

// TooLargeError is a stream with more bytes than its limit.
type TooLargeError struct{ Limit int64 }

func (e TooLargeError) Error() string { return "it is larger than the limit of " + Bytes(e.Limit) }

// ReadAll reads a stream to its end, or fails as soon as it has more than limit bytes.
func ReadAll(stream io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(stream, limit+1))
	if err == nil && int64(len(data)) > limit {
		return nil, TooLargeError{Limit: limit}
	}
	return data, err
}
