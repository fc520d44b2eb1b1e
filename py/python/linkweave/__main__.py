from linkweave.commands import main

raise SystemExit(main())
