package fields

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
)

// A provider is not told which of its inputs are sensitive. This file tells a secret by its name or its shape.

var (
	// secretWords end a word that says secret, so that PGPASSWORD counts too.
	secretWords = []string{"password", "passwd", "passphrase", "secret", "token", "credential", "apikey", "privatekey"}
	// referenceWords end the name of something that only leads to a secret, or says how it is handled.
	referenceWords = strings.Fields(`name namespace ref selector path file filename dir directory url uri endpoint host port
		user username header audience issuer type kind class store provider source mode policy version length size enabled
		second ttl timeout duration interval period lifetime expiry expiration age algorithm encryption`)
	// referenceMarks make a reference of the whole name, as in existingSecret, imagePullSecrets and maxTokens.
	referenceMarks = []string{"existing", "pull", "max"}
	// lastWords say secret only at the end of a name.
	lastWords = []string{"pass", "pwd", "requirepass", "authorization"}
)

// patterns are compiled on first use, since most runs describe no change.
var patterns = sync.OnceValue(func() (compiled struct{ word, assignment, quoted, variable, declaration, keyStart *regexp.Regexp }) {
	compiled.word = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	// A colon counts only as YAML and JSON have it, or an image's tag would be a value.
	compiled.assignment = regexp.MustCompile(`([\w.-]+)(?:["']?\s*=\s*|["']\s*:\s*|:\s+|>|(\s+))`)
	compiled.quoted = regexp.MustCompile(`^(?:"(?:[^"\\]|\\.)*"|'[^']*')`)
	compiled.variable = regexp.MustCompile(`^\$(?:\(\w+\)|\{\w+\})$`)
	compiled.declaration = regexp.MustCompile(`\bname["']?:\s*["']?([\w.-]+)["']?,?\s+["']?value["']?:\s*(.+)`)
	compiled.keyStart = regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----`)
	return compiled
})

// mayNameSecret rules out most texts without a regular expression.
func mayNameSecret(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc([]string{"pass", "pwd", "secret", "token", "credential", "key", "authorization"}, func(part string) bool {
		return strings.Contains(text, part)
	})
}

// wordsOf splits a name such as DB_PASSWORD or apiKeys into words, in lower case and the singular.
func wordsOf(name string) []string {
	words := patterns().word.FindAllString(name[strings.LastIndexByte(name, '/')+1:], -1)
	for i, word := range words {
		words[i] = strings.ToLower(word)
		if !strings.HasSuffix(words[i], "ss") {
			words[i] = strings.TrimSuffix(words[i], "s")
		}
	}
	return words
}

func isReference(name string) bool {
	words := wordsOf(name)
	return len(words) > 0 && slices.Contains(referenceWords, words[len(words)-1])
}

// saysSecret reports whether the name of a key, variable or flag is that of a secret.
func saysSecret(name string) bool {
	if !mayNameSecret(name) || isReference(name) {
		return false
	}
	words := wordsOf(name)
	says := false
	for i, word := range words {
		if slices.Contains(referenceMarks, word) {
			return false
		}
		if i > 0 && word == "key" {
			word = words[i-1] + word
		}
		endsName := i == len(words)-1 && slices.Contains(lastWords, word)
		says = says || endsName || slices.ContainsFunc(secretWords, func(end string) bool { return strings.HasSuffix(word, end) })
	}
	return says
}

// canBeSecret rules out a switch, a blank, a reference to a variable, and what is masked already.
func canBeSecret(value any) bool {
	text, isText := value.(string)
	if !isText {
		_, isSwitch := value.(bool)
		return !isSwitch && value != nil
	}
	isSwitch := strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
	return text != "" && text != notice.Hidden && !isSwitch && !patterns().variable.MatchString(text)
}

// encodedPEM is how "-----BEGIN " starts in base64.
const encodedPEM = "LS0tLS1CRUdJTi"

// maskText replaces the secrets within a text, and returns them. The text keeps its number of lines.
func maskText(text string) (masked string, secrets []string) {
	if strings.HasPrefix(text, encodedPEM) {
		decoded, _ := base64.StdEncoding.DecodeString(text) // What cannot be decoded is no key.
		if strings.Contains(string(decoded), "PRIVATE KEY") {
			return notice.Hidden, []string{text}
		}
	}
	text = notice.WithoutPasswords(text)
	if !mayNameSecret(text) {
		return text, nil
	}
	hide := func(line string, from, to int) string {
		secrets = append(secrets, line[from:to])
		return line[:from] + notice.Hidden + line[to:]
	}
	// A variable in YAML has its name on the line before its value.
	for _, at := range slices.Backward(patterns().declaration.FindAllStringSubmatchIndex(text, -1)) {
		if value := text[at[4]:at[5]]; saysSecret(text[at[2]:at[3]]) && canBeSecret(value) && !startsBlock(value) {
			text = hide(text, at[4], at[5])
		}
	}
	lines := strings.Split(text, "\n")
	inKey := false
	// blockDepth is the indentation of a secret's name, while the lines of its YAML block go on.
	blockDepth := none
	for i, line := range lines {
		content := strings.TrimSpace(line)
		depth := strings.Index(line, content)
		if content != "" && depth <= blockDepth {
			blockDepth = none
		}
		inKey = inKey && !strings.HasPrefix(content, "-----END")
		if (inKey || blockDepth != none) && canBeSecret(content) {
			lines[i] = hide(line, depth, depth+len(content))
			continue
		}
		if start := patterns().keyStart.FindStringIndex(line); start != nil {
			inKey = !strings.Contains(line[start[1]:], "-----END")
			// The key is on this line too where its line breaks are escaped.
			if from, to := start[1], depth+len(content); canBeSecret(line[from:to]) {
				lines[i] = hide(line, from, to)
			}
			continue
		}
		for _, at := range slices.Backward(assignedSecrets(line)) {
			if startsBlock(line[at[0]:at[1]]) {
				blockDepth = depth
			} else {
				lines[i] = hide(lines[i], at[0], at[1])
			}
		}
	}
	return strings.Join(lines, "\n"), secrets
}

func startsBlock(value string) bool { return strings.Trim(value, "|>+-") == "" }

// assignedSecrets returns where a line has the values of password=x, "password": "x", <password>x and --password x.
func assignedSecrets(line string) [][2]int {
	if !mayNameSecret(line) {
		return nil
	}
	var found [][2]int
	done := 0
	for _, match := range patterns().assignment.FindAllStringSubmatchIndex(line, -1) {
		name, from := line[match[2]:match[3]], match[1]
		rest := line[from:]
		isFlag := strings.HasPrefix(name, "-")
		startsLine := strings.TrimSpace(line[:match[0]]) == ""
		// With only a space between them, any two words would be a name and a value.
		isProse := match[4] >= 0 && !isFlag && (!startsLine || strings.Contains(strings.TrimSpace(rest), " "))
		isNextFlag := match[4] >= 0 && strings.HasPrefix(rest, "-")
		isTag := line[from-1] == '>'
		isStrayBracket := isTag && !strings.HasSuffix(line[:match[0]], "<")
		if match[0] < done || isProse || isNextFlag || isStrayBracket || !saysSecret(name) || strings.HasPrefix(rest, notice.Hidden) {
			continue
		}
		value, _, _ := strings.Cut(rest, " ")
		switch quoted := patterns().quoted.FindString(rest); {
		case isTag:
			value, _, _ = strings.Cut(rest, "</")
		case quoted != "":
			from++
			value = quoted[1 : len(quoted)-1]
		case startsLine && !isFlag:
			// In a file of settings, a value may have spaces.
			value = strings.TrimSpace(rest)
		}
		if canBeSecret(value) && value != "{" && value != "[" {
			done = from + len(value)
			found = append(found, [2]int{from, done})
		}
	}
	return found
}
