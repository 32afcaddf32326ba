package mandate

import (
	"slices"
	"strings"

	"github.com/mandated-ap2/mandated/sdjwt"
)

// checkRoot refuses a root that means something else once its holder drops a disclosure.
func checkRoot(root *link) error {
	plain := []string{"delegate_payload"}
	if root.IsCredential() {
		plain = []string{"exp", "nbf", "cnf", "iss"}
	}
	for _, name := range plain {
		if root.Claims().Members.Get(name) != nil && root.JWT().Claims.Get(name) == nil {
			return Refuse(BadDisclosure, "the root's %s is in a disclosure, which its holder could drop; it must be a plain claim", name)
		}
	}
	if root.IsCredential() {
		return checkCredentialType(root)
	}
	return nil
}

// checkCredentialType keeps a mandate from being read as a credential, which would make the agent the user and shed its constraints.
func checkCredentialType(root *link) error {
	if vct := root.Claims().Members.Text("vct"); strings.HasPrefix(vct, "mandate.") {
		return Refuse(WrongType, "the root has the vct %s at its top level, but a mandate belongs in delegate_payload", quote(vct))
	}
	if withholdsMembers(root.Claims()) && root.JWT().Claims.Text("vct") == "" {
		return Refuse(WrongType, "the root withholds claims and has no plain vct, so it could be a mandate posing as a credential")
	}
	return nil
}

func withholdsMembers(content sdjwt.Content) bool {
	return slices.ContainsFunc(content.Withheld, func(path sdjwt.Path) bool { return len(path) == 0 })
}
