// Package track follows one object, given as a body, from run to run. It refreshes, plans and
// applies it, and keeps in a Record what the next run must know.
//
// A record is in exactly one State, and only its methods move it:
//
//	import      moved block              another provider's state,     a record of
//	   │           │                     or lost private state         version 1
//	   ▼           ▼        KeepObject          │                          │
//	Imported     Moved ───► Unwritten        Foreign                    Earlier
//	   │           │           │                │                          │
//	   │           │           └────────────────┼──────────────────────────┘
//	   │           │                            ▼ the first comparison
//	   │           │                        Unverified
//	   │           │                            │ a dry run has judged the doubts, or there are none
//	   │           │                            ▼
//	   └───────────┴─────── Apply ─────────► Verified ─── Expire ───► Expired
//
// Apply leads from every state to Verified. An imported or moved object is never replaced, and its first
// apply removes no field.
//
// Whatever its state, a record also holds what was last seen of the object. Each of these calls for a closer look at plan:
//
//	Drifted    the object differs from the body       until a refresh finds it in order, or an apply
//	Unchecked  it has changed, and state has no body  the same
//	Pending    the wait of the last apply failed      until an apply succeeds
//	Unclaimed  it lacks this resource's mark          until an apply
//	RestartDue its bundle has yet to restart it       until an apply
package track
