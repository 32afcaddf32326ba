package agenttools

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Call is the client's side, for the demo and for tests: it calls a tool and reads its result as a model would.
func Call(ctx context.Context, session *mcp.ClientSession, tool string, arguments any) (result Result, _ error) {
	reply, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return result, err
	}
	for _, content := range reply.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			if json.Unmarshal([]byte(text.Text), &result, json.RejectUnknownMembers(true)) != nil {
				return result, fmt.Errorf("%s: %s", tool, text.Text)
			}
			return result, nil
		}
	}
	return result, fmt.Errorf("%s returned no text", tool)
}

// Agreed returns the answer of a user who says yes.
func Agreed() *mcp.ElicitResult {
	return &mcp.ElicitResult{Action: "accept", Content: map[string]any{payField: true}}
}
