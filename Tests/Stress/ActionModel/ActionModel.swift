import Foundation
import PaginatorAccount
import PaginatorTesting
import TestSupport

/// A social app whose user acts online and offline, on stories that hold authors and other stories. Its server loses
/// answers and refuses actions, and the app is killed between any two steps of its background work.
final class ActionModel {
  /// An action that the user has made, as it was given.
  struct Intent {
    let deed: Deed
    /// Nil if the app was killed before `send` had returned.
    var key: UUID?
    var isDiscarded = false
  }

  let server = SocialServer()
  var intents: [Intent] = []
  /// The server's IDs of the drafts that it has taken.
  var sentIDs: [Int: Int] = [:]
  var stories: [String: PagedListOf<Story>] = [:]
  var mentions: PagedListOf<Mention>?
  let saved = Box<[PagedSavedAction]?>(nil)

  private var random: SeededRandom
  /// One seed in ten has a real folder.
  private let scratch: ScratchFolder?
  private let memory = InMemoryAccountStore()
  private let time = ManualPaginatorClock(mode: .stepped)
  private var clock: MortalClock
  private let latency: Duration
  private var account: PagedAccount?
  private var observation: PaginatorExecution?
  private var openCalls: [SocialServer.Call] = []
  private var isServerKind = false
  private var lastNumber = 100
  private var trace: [String] = []

  static func run(seeds: Range<Int>) throws {
    for seed in seeds {
      let model = try ActionModel(seed: seed)
      defer { model.hangUp() }
      do {
        try model.launch()
        for _ in 0..<50 { try model.step() }
        try model.finish()
      } catch let failure as ModelFailure {
        let ending = "Seed \(seed): \(failure.kind) \(failure.detail)"
        throw Violation(description: (model.trace + [ending]).joined(separator: "\n"))
      }
    }
  }

  private init(seed: Int) throws {
    random = SeededRandom(seed: seed)
    scratch = seed % 10 == 0 ? try ScratchFolder() : nil
    clock = MortalClock(time)
    latency = .milliseconds([1, 80, 700][random.int(below: 3)])
  }

  private func step() throws {
    guard let account else { return }
    let name = ["home", "own", "mentions"][random.int(below: 3)]
    switch random.int(below: 100) {
    case 0..<42: try act(in: account)
    case 42..<56: open(name, in: account)
    case 56..<61:
      trace.append("closes \(name)")
      stories[name] = nil
      if name == "mentions" { mentions = nil }
    case 61..<71:
      let isRefresh = random.chance(0.5)
      trace.append("\(isRefresh ? "refreshes" : "reads on in") \(name)")
      stories[name]?.perform(isRefresh ? .refresh : .loadNext)
      if name == "mentions" { mentions?.perform(isRefresh ? .refresh : .loadNext) }
    case 71..<75:
      let id = random.int(below: 3)
      trace.append("author \(id) changes elsewhere")
      server.world.value.authors[id].news += 1
    case 75..<82:
      server.isOffline.value = random.chance(0.5)
      trace.append("is offline: \(server.isOffline.value)")
      account.resume {}
    case 82..<88: decideOnRefusal(in: account)
    case 88..<94:
      let steps = random.int(below: random.chance(0.5) ? 6 : 40)
      trace.append("is killed after \(steps) steps")
      clock.kill(afterSteps: steps)
    default:
      trace.append("waits")
      try wait(.seconds(random.chance(0.9) ? 5 : 310))
    }
    try wait(.milliseconds(random.int(below: 300)))
    if clock.isDead { try launch() }
  }

  // MARK: - The app

  private func launch() throws {
    trace.append("the app is launched")
    hangUp()
    stories = [:]
    mentions = nil
    observation = nil
    saved.value = nil
    time.advance(by: .seconds(1))
    clock = MortalClock(time)
    var config = PagedAccountConfig()
    config.paginator.retryPolicy = .never
    config.paginator.random = { 0.5 }
    let account =
      try scratch.map { try PagedAccount(id: "me", in: $0.url, clock: clock, config: config) }
      ?? PagedAccount(id: "me", in: memory, clock: clock, config: config)
    self.account = account
    account.embed(\Story.author)
    account.embed(\Story.quotes)
    account.embed(\Mention.story)
    account.handle(PlainDeed.self) { [server] action, key in _ = try await server.call(action.deed, key: key)
    }
    // The second handler comes a moment later, as from another part of the app.
    time.settle()
    account.handle(AnsweredDeed.self) { [server] action, key in
      guard let story = try await server.call(action.deed, key: key) else { throw Broken() }
      return story
    }
    observation = account.observeSavedActions { [saved] in saved.value = $0 }
    time.settle()
    // An action whose `send` was cut off is either there, or nowhere.
    let keys = Set(intents.compactMap(\.key))
    if let last = intents.indices.last, intents[last].key == nil {
      intents[last].key = saved.value?.map(\.id).first { !keys.contains($0) }
    }
    intents.removeAll { $0.key == nil }
    for index in intents.indices where saved.value?.contains(where: { $0.id == intents[index].key }) == true {
      intents[index].isDiscarded = false
    }
    for name in ["home", "own", "mentions"] where random.chance(0.6) { open(name, in: account) }
  }

  private func open(_ name: String, in account: PagedAccount) {
    trace.append("opens \(name)")
    guard name != "mentions" else {
      mentions = account.list(name, server.source(on: clock, latency: latency) { $0.mentions }, pageSize: 5)
      return _ = mentions?.perform(.start)
    }
    let source = server.source(on: clock, latency: latency) { $0.stories(isOwn: name == "own") }
    stories[name] = account.list(name, source, pageSize: 5, newest: name == "home" ? .start : nil)
    stories[name]?.perform(.start)
  }

  private func act(in account: PagedAccount) throws {
    let shown = shownStories.map(\.story.id)
    let id =
      shown.isEmpty ? nil : shown[random.int(below: random.chance(0.6) ? min(shown.count, 3) : shown.count)]
    lastNumber += 1
    let number = lastNumber
    let deed: Deed =
      switch (random.int(below: 10), id) {
      case (0..<3, let id?): .mark(story: id, number)
      case (3..<5, let id?): .vote(story: id)
      case (5, let id?): .delete(story: id)
      case (6..<8, _): .publish(draft: -number, quoting: random.chance(0.4) ? id : nil)
      default: .rename(author: random.int(below: 3), number)
      }
    let isAnswered =
      deed.draft != nil || deed != .delete(story: id ?? 0) && deed.story != nil && random.chance(0.4)
    trace.append("sends \(deed)\(isAnswered ? ", to be answered" : "")")
    let outcome = Box<Result<UUID, PaginatorError>?>(nil)
    let action: any PagedAction = isAnswered ? AnsweredDeed(deed: deed) : PlainDeed(deed: deed)
    account.send(action) { outcome.value = $0 }
    time.settle()
    try require(
      outcome.value.map { $0.error == nil } ?? clock.isDead, "sending fails",
      "\(String(describing: outcome.value))")
    intents.append(Intent(deed: deed, key: try outcome.value?.get()))
  }

  private func decideOnRefusal(in account: PagedAccount) {
    guard let key = saved.value?.first(where: { $0.state == .refused })?.id,
      let index = intents.firstIndex(where: { $0.key == key })
    else { return }
    intents[index].isDiscarded = random.chance(0.5)
    trace.append("\(intents[index].isDiscarded ? "discards" : "retries") \(intents[index].deed)")
    if intents[index].isDiscarded { account.discardAction(key) } else { retry(key, in: account) }
  }

  /// It goes last, with the actions that are held behind it.
  private func retry(_ key: UUID, in account: PagedAccount) {
    let later =
      saved.value?.drop { $0.id != key }.filter { $0.id == key || $0.state == .held }.map(\.id) ?? []
    account.retryAction(key)
    time.settle()
    guard saved.value?.first(where: { $0.id == key })?.state != .refused else { return }
    intents =
      intents.filter { !later.contains($0.key ?? key) } + intents.filter { later.contains($0.key ?? key) }
  }

  /// Online for good, all that can be sent is sent, and every list comes to be the server's.
  private func finish() throws {
    trace.append("finishes")
    isServerKind = true
    server.isOffline.value = false
    try launch()
    guard let account else { return }
    for name in ["home", "own", "mentions"] { open(name, in: account) }
    for _ in 0..<2 {
      for action in saved.value ?? [] where action.state == .refused {
        retry(action.id, in: account)
      }
      account.resume {}
      try wait(.seconds(100))
    }
    try checkEnd()
  }

  // MARK: - The server

  private func answer(_ call: SocialServer.Call) throws {
    let isRepeat = server.taken.value[call.key] != nil
    let isRefused = !isRepeat && !isServerKind && random.chance(0.12)
    let isGone = call.deed.draft == nil && call.deed.story.map { server.world.value.rows[$0] == nil } == true
    var result: Result<Story?, any Error> = .failure(server.isOffline.value ? offline : Broken())
    try checkTurn(of: call)
    if !server.isOffline.value, !isRefused, isRepeat || !isGone {
      if !isRepeat { server.taken.value[call.key] = .some(server.world.value.apply(call.deed)) }
      let id = server.taken.value[call.key] ?? nil
      if let draft = call.deed.draft { sentIDs[draft] = id }
      let isLost = !isServerKind && random.chance(0.15)
      result =
        isLost
        ? .failure(URLError(.networkConnectionLost)) : .success(id.flatMap { server.world.value.story($0) })
    }
    trace.append("  the server gets \(call.deed): \(result.map { $0?.id })")
    openCalls.append(call)
    _ = clock.schedule(after: latency) { [result] in
      call.answer.yield(with: result)
      call.answer.finish()
    }
  }

  private func hangUp() {
    clock.kill(afterSteps: 0)
    time.settle()
    for call in openCalls + server.calls.value { call.answer.finish() }
    openCalls = []
    server.calls.value = []
    time.settle()
  }

  private func wait(_ duration: Duration) throws {
    var left = duration
    while true {
      time.settle()
      guard !clock.isDead else { return }
      try check()
      while let call = server.calls.update({ $0.popLast() }) { try answer(call) }
      guard let next = time.timeUntilNextTimer, next <= left else { break }
      time.advance(by: next)
      left -= next
    }
    time.advance(by: left)
  }
}
