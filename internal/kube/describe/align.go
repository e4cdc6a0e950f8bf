package describe

// maxTable bounds the work of one alignment. Beyond it, all between the common start and end is one gap.
const maxTable = 1 << 22

// gap is a stretch where two sequences differ: old[oldFrom:oldTo] gives way to current[from:to].
type gap struct{ oldFrom, oldTo, from, to int }

// gaps returns what lies between the items of a longest common subsequence.
func gaps(old, current []string) []gap {
	start := 0
	for start < min(len(old), len(current)) && old[start] == current[start] {
		start++
	}
	oldEnd, end := len(old), len(current)
	for oldEnd > start && end > start && old[oldEnd-1] == current[end-1] {
		oldEnd--
		end--
	}
	var all []gap
	open := gap{oldFrom: start, from: start}
	closeAt := func(oldTo, to int) {
		open.oldTo, open.to = oldTo, to
		if open.oldFrom < oldTo || open.from < to {
			all = append(all, open)
		}
		open = gap{oldFrom: oldTo + 1, from: to + 1}
	}
	for _, same := range commonItems(old[start:oldEnd], current[start:end]) {
		closeAt(start+same.old, start+same.current)
	}
	closeAt(oldEnd, end)
	return all
}

// pair is the position of one item in two sequences.
type pair struct{ old, current int }

// commonItems returns a longest common subsequence.
func commonItems(old, current []string) []pair {
	if len(old)*len(current) > maxTable {
		return nil
	}
	// longest[i][j] is the length of the answer for old[i:] and current[j:].
	longest := make([][]int32, len(old)+1)
	longest[len(old)] = make([]int32, len(current)+1)
	for i := len(old) - 1; i >= 0; i-- {
		longest[i] = make([]int32, len(current)+1)
		for j := len(current) - 1; j >= 0; j-- {
			if old[i] == current[j] {
				longest[i][j] = longest[i+1][j+1] + 1
			} else {
				longest[i][j] = max(longest[i+1][j], longest[i][j+1])
			}
		}
	}
	var pairs []pair
	for i, j := 0, 0; i < len(old) && j < len(current); {
		switch {
		case old[i] == current[j]:
			pairs = append(pairs, pair{i, j})
			i++
			j++
		case longest[i+1][j] >= longest[i][j+1]:
			i++
		default:
			j++
		}
	}
	return pairs
}
