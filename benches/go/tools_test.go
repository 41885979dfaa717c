package main

import "testing"

func TestResourcesAreEqualInAnyOrderAndNotation(t *testing.T) {
	want, err := resourcesOf([]byte("kind: A\nspec: {n1: 1, list: [a, b]}\n---\nkind: B\n"))
	if err != nil {
		t.Fatal(err)
	}
	const b = "---\n# Source: b.yaml\nkind: B\n---\n"
	for stream, isEqual := range map[string]bool{
		b + `{"spec": {"list": ["a", "b"], "n1": 1}, "kind": "A"}`:   true,
		b + `{"spec": {"list": ["b", "a"], "n1": 1}, "kind": "A"}`:   false,
		b + `{"spec": {"list": ["a", "b"], "n1": "1"}, "kind": "A"}`: false,
		`{"spec": {"list": ["a", "b"], "n1": 1}, "kind": "A"}`:       false,
		"": false,
	} {
		got, err := resourcesOf([]byte(stream))
		if err != nil {
			t.Fatal(err)
		}
		if err := sameResources(want, got); (err == nil) != isEqual {
			t.Errorf("%q gave %v", stream, err)
		}
	}
}
