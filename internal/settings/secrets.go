package settings

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	// password takes all up to the last @, since people paste passwords that hold @, / or #.
	// The user may be an e-mail address.
	password = regexp.MustCompile(`^(\w+://[^:/]*:)(.+)(@[^@]*)$`)
	secret   = regexp.MustCompile(`(?i)([?&;][\w.-]*(?:password|passphrase|passcode|pwd|secret|token|(?:private|access|account)[_-]?key|credentials?)=)([^&]+)`)
)

// expandURL is [Expand], but a variable that stands for a password or a secret parameter is percent-encoded.
func expandURL(text string) (string, error) {
	encode := func(part string) string {
		return variable.ReplaceAllStringFunc(part, func(reference string) string {
			if content, err := Expand(reference); err == nil {
				return strings.ReplaceAll(url.QueryEscape(content), "+", "%20")
			}
			return reference
		})
	}
	return Expand(ReplaceSecrets(text, encode))
}

// ReplaceSecrets rewrites the password and the secret parameters of a URL.
func ReplaceSecrets(address string, replace func(secret string) string) string {
	address = secret.ReplaceAllStringFunc(address, func(parameter string) string {
		match := secret.FindStringSubmatch(parameter)
		return match[1] + replace(match[2])
	})
	location, query := address, ""
	if at := secret.FindStringIndex(address); at != nil {
		location, query = address[:at[0]], address[at[0]:]
	}
	if match := password.FindStringSubmatch(location); match != nil && !portThenQuery.MatchString(match[2]) {
		location = match[1] + replace(match[2]) + match[3]
	}
	return location + query
}

// portThenQuery is what follows the colon of a URL with no password and an @ in a parameter.
var portThenQuery = regexp.MustCompile(`^\d+(/[^?@]*)?\?\w+=`)

// Scrub hides the warehouse's secrets, wherever a driver has repeated them.
func (w Warehouse) Scrub(text string) string {
	var secrets []string
	ReplaceSecrets(w.URL, func(secret string) string {
		decoded, _ := url.PathUnescape(secret)
		secrets = append(secrets, secret, cmp.Or(decoded, secret))
		return secret
	})
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		// A very short one would blot out ordinary words, and so give itself away.
		if len(secret) > 3 {
			text = strings.ReplaceAll(text, secret, "***")
		} else {
			text = strings.ReplaceAll(text, ":"+secret+"@", ":***@")
		}
	}
	return text
}
