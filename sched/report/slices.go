package report

import "slices"

func mapSlice[T, U any](all []T, convert func(T) U) []U {
	converted := make([]U, len(all))
	for i, element := range all {
		converted[i] = convert(element)
	}
	return converted
}

func countIf[T any](all []T, matches func(T) bool) (n int) {
	for _, element := range all {
		if matches(element) {
			n++
		}
	}
	return n
}

// distinct returns the words in order, without duplicates or empty ones.
func distinct(words []string) []string {
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		duplicate := seen[word]
		seen[word] = true
		return duplicate
	})
}
