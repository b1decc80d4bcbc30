import Foundation

/// One observer of one shared item. `Sendable` is guarded by `lock`.
final class ItemObservation<Item: Sendable, ID: Hashable & Sendable>: @unchecked Sendable {
  private let id: ID
  private let hub: EditHub<Item, ID>
  private let lock = NSLock()
  private var isCancelled = false
  private var number: Int?

  init(of id: ID, editor: ItemEditor<Item, ID>, _ observer: @escaping @Sendable (Item?) -> Void) {
    self.id = id
    hub = editor.hub
    Visit.run(outside: hub.family) { [self] in
      hub.whenOpen { Visit.run { self.begin(editor, observer) } }
    }
  }

  @Sendable func cancel() {
    let number = lock.withLock {
      isCancelled = true
      return self.number.take()
    }
    guard let number else { return }
    Visit.run(outside: hub.family) { [hub, id] in hub.removeObserver(number, of: id) }
  }

  private func begin(_ editor: ItemEditor<Item, ID>, _ observer: @escaping @Sendable (Item?) -> Void) {
    hub.change { $0.watches.begin(id) }
    let held = editor.survey(id).newest
    hub.change { ledger in ledger.newest(of: id, held).map { ledger.watches.set($0, of: id) } }
    // It looks up the flag weakly, since an observation that nobody keeps goes on.
    let number = hub.addObserver(of: id) { [weak self] item in
      if self.map({ observation in observation.lock.withLock { observation.isCancelled } }) != true {
        observer(item)
      }
    }
    let wasCancelled = lock.withLock {
      self.number = number
      return isCancelled
    }
    if wasCancelled { cancel() }
  }
}
